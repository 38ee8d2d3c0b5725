"""The commands of `aamc behaviour`."""
