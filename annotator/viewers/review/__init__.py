"""The Review view: which labels need another look, and how good the model is."""
