"""The page for view-based models."""
