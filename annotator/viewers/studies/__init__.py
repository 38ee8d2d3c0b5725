"""The Studies view: a page for each method."""
