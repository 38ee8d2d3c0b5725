"""Import into a set, and export from it. The files themselves are the business of `aamcore.formats`."""
