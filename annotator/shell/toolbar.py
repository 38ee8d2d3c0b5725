"""The tabs of the views, and beside them the commands that labelling needs most."""

from __future__ import annotations

from annotator import theme
from annotator.qt import Qt, QtWidgets
from annotator.shell.command import Tab
from annotator.shell.keymap import Keymap

TOOLS = (
    ("undo", "redo"),
    ("tool_select", "tool_draw", "tool_point", "tool_place"),
    ("zoom_fit", "zoom_shape"),
)
MODEL_COMMANDS = "fit", "propagate_backwards", "propagate_forwards"


class Toolbar(QtWidgets.QToolBar):
    def __init__(self, keymap: Keymap) -> None:
        super().__init__("Toolbar")
        self.setMovable(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.tabs = QtWidgets.QTabBar()
        self.tabs.setDrawBase(False)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for view in Tab:
            self.tabs.addTab(view.value)
        self.tabs.tabBarClicked.connect(lambda place: keymap[f"view_{list(Tab)[place].name.lower()}"].trigger())

        self.buttons = {
            name: keymap.button(name) for names in (*TOOLS, MODEL_COMMANDS, ["accept", "keys"]) for name in names
        }
        for name in "fit", "propagate_forwards", "accept":
            self.buttons[name].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.buttons["accept"].setProperty("role", "primary")
        self.buttons["accept"].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        groups = [theme.row(*(self.buttons[name] for name in names), gap=2) for names in (*TOOLS, MODEL_COMMANDS)]
        self._labelling = QtWidgets.QWidget()
        self._labelling.setLayout(theme.row(None, *groups[:-1], None, groups[-1], self.buttons["accept"], gap=18))
        layout = theme.row(self.tabs, self._labelling, None, self.buttons["keys"])
        layout.setStretchFactor(self._labelling, 1000)
        whole = QtWidgets.QWidget()
        whole.setLayout(layout)
        self.addWidget(whole)

    def show_view(self, shown: Tab, has_set: bool) -> None:
        for place, view in enumerate(Tab):
            self.tabs.setTabEnabled(place, has_set or view is Tab.START)
        self.tabs.setCurrentIndex(list(Tab).index(shown))
        self._labelling.setVisible(shown is Tab.LABEL)
