"""The `?` list: every command with its keys, which can be changed there, and what the mouse does."""

from __future__ import annotations

from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.shell.keymap import Keymap, spell

MOUSE = (
    ("Pin a point of a proposal, or move a point of a label", "Drag it"),
    ("Select several points", "Shift+drag"),
    ("Zoom at the pointer", "Wheel or pinch"),
    ("Pan", "Middle drag, or drag the image"),
    ("Window and level", "Right drag"),
    ("Menu", "Right click"),
    ("Scrub", "Drag on the timeline"),
    ("Select a range of frames", "Shift+drag on the timeline"),
    ("Zoom the timeline", "Wheel on the timeline"),
)
FIRST_MENUS = "&Edit", "&Go", "&Model"
"""They hold the keys that a newcomer needs."""


class KeysDialog(QtWidgets.QDialog):
    def __init__(self, keymap: Keymap, parent: QtWidgets.QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys and mouse")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._keymap = keymap
        self.search = QtWidgets.QLineEdit()
        self.search.setPlaceholderText("Find a command or a key")
        self.search.setClearButtonEnabled(True)
        self.tree = QtWidgets.QTreeWidget()
        self.tree.setColumnCount(2)
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setIndentation(12)
        self.tree.setColumnWidth(0, 380)
        self.items: dict[str, QtWidgets.QTreeWidgetItem] = {}
        self._groups: list[tuple[QtWidgets.QTreeWidgetItem, list[QtWidgets.QTreeWidgetItem]]] = []
        for menu in sorted(keymap.menus, key=lambda menu: menu.title not in FIRST_MENUS):
            commands = list(menu.commands())
            rows = self._add_group(menu.title.replace("&", ""), [[command.name] for command in commands])
            self.items.update(zip((command.id for command in commands), rows, strict=True))
        self._add_group("Mouse", [[action, how] for action, how in MOUSE])
        self.tree.expandAll()
        self.everything = QtWidgets.QCheckBox("Also those with no key")

        self.editor = QtWidgets.QLineEdit()
        self.editor.setReadOnly(True)
        self.editor.installEventFilter(self)
        self._clear = theme.button("No key", lambda: self._assign([]))
        self.note = theme.ElidedLabel(role="warning")
        restore = theme.button("Restore all defaults", keymap.restore_defaults)
        close = theme.button("Close", self.accept, primary=True)
        layout = theme.column(
            theme.row(self.search, self.everything),
            self.tree,
            theme.row(self.editor, self._clear),
            self.note,
            theme.row(restore, None, close),
        )
        layout.setContentsMargins(*[theme.MARGIN] * 4)
        self.setLayout(layout)
        self.resize(640, 580)

        self.search.textChanged.connect(self._narrow)
        self.everything.toggled.connect(self._narrow)
        self.tree.itemSelectionChanged.connect(self._show_choice)
        self.tree.itemActivated.connect(lambda: self.editor.setFocus())
        keymap.rebound.connect(self._show_keys)
        self._show_keys()
        self._show_choice()
        self._narrow()

    def eventFilter(self, editor: QtCore.QObject | None, event: QtCore.QEvent | None) -> bool:
        if not isinstance(event, QtGui.QKeyEvent) or event.type() != QtCore.QEvent.Type.KeyPress:
            return False
        if event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            return False
        if event.key() not in (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta):
            key = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else event.key()
            modifiers = int(event.modifiers()) & ~Qt.KeyboardModifier.KeypadModifier
            self._assign([QtGui.QKeySequence(key | modifiers).toString()])
            self.tree.setFocus()
        return True

    @property
    def _chosen(self) -> str | None:
        return next((name for name, item in self.items.items() if item.isSelected()), None)

    def _add_group(self, title: str, rows: list[list[str]]) -> list[QtWidgets.QTreeWidgetItem]:
        heading = QtWidgets.QTreeWidgetItem(self.tree, [title])
        heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
        heading.setFont(0, theme.scaled_font(self.font(), 1, bold=True))
        heading.setSizeHint(0, QtCore.QSize(0, 30))
        items = [QtWidgets.QTreeWidgetItem(heading, cells) for cells in rows]
        for item in items:
            item.setSizeHint(0, QtCore.QSize(0, 21))
        self._groups.append((heading, items))
        return items

    def _assign(self, keys: list[str]) -> None:
        if chosen := self._chosen:
            loser = self._keymap.owner(keys[0]) if keys else None
            self._keymap.rebind(chosen, keys)
            taken = loser and loser.id != chosen
            self.note.setText(f"{spell(keys[0])} is no longer the key for “{loser.name}”." if loser and taken else "")

    def _show_keys(self) -> None:
        for name, item in self.items.items():
            held = ", held" if self._keymap.commands[name].release and self._keymap.keys(name) else ""
            item.setText(1, "  or  ".join(map(spell, self._keymap.keys(name))) + held)

    def _show_choice(self) -> None:
        for widget in self.editor, self._clear:
            widget.setEnabled(self._chosen is not None)
        self.editor.setPlaceholderText(
            "Click here and press the new key" if self._chosen else "Choose a command to change its key"
        )
        self.note.clear()

    def _narrow(self) -> None:
        text = self.search.text().casefold()
        for heading, items in self._groups:
            for item in items:
                listed = text or item.text(1) or self.everything.isChecked()
                item.setHidden(not listed or text not in f"{item.text(0)} {item.text(1)}".casefold())
            heading.setHidden(all(item.isHidden() for item in items))
