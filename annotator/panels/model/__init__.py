"""The model panel and its dialog."""
