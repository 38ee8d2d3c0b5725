"""The one table of actions."""

from annotator.shell.command import Command, Menu, Needs

FILE = Menu(
    "&File",
    [
        Command("quit", "&Quit", lambda w: w.close(), ("Ctrl+Q",), needs=Needs.NOTHING),
    ],
)

# SHAPE: tools, selection, paths and points.
SHAPE = Menu("&Shape", [])

# DISPLAY: zoom and what is drawn over the image.
DISPLAY = Menu("&Display", [])
