"""Looking inside a model: its modes, what it makes of an image, and each landmark across the labels."""
