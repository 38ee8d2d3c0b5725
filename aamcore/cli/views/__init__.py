"""`aamc views`: view-based models."""
