"""The main window, and the table of everything that it can be asked to do."""
