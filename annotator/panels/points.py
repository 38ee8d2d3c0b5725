"""The list of paths and their points."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from aamcore.shapes import LandmarkPath, Scheme
from aamcore.support.wording import counted
from annotator import theme
from annotator.canvas import Canvas, Marker, marker_icon, markers_of, path_colour, point_colour
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal
from annotator.workflows import Workflows

_NAME, _DETAIL = 0, 1
_POINT, _PATH = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_NOTED = (Marker.PINNED, Marker.OCCLUDED, Marker.ESTIMATED, Marker.MISSING)
_OPEN_UP_TO = 24
"""A scheme with no more points than this is listed with its paths unfolded."""


class PointsPanel(QtWidgets.QStackedWidget):
    command_requested = Signal(str)
    """The id of a row in the table of actions."""

    def __init__(self, workflows: Workflows, canvas: Canvas) -> None:
        super().__init__()
        self._document, self._canvas = workflows.document, canvas
        self._scheme, self._marks = Scheme(), list[Marker]()
        self._paths: list[QtWidgets.QTreeWidgetItem] = []
        self._points: list[QtWidgets.QTreeWidgetItem] = []
        self._borrowed: QtWidgets.QTreeWidgetItem | None = None
        self._updating = False
        self.tree = self._make_tree()
        self._path_buttons = [
            self._button("arrow-up", "Move the path earlier", "path_earlier"),
            self._button("arrow-down", "Move the path later", "path_later"),
            self._button("palette-outline", "Colour", "colour"),
            self._button("ray-start-vertex-end", "Space points evenly", "space_evenly"),
        ]
        self._header = theme.SectionHeader("", *self._path_buttons)
        listing = QtWidgets.QWidget()
        listing.setLayout(theme.column(self._header, self.tree, gap=4))
        draw = theme.button("Draw a path", partial(self.command_requested.emit, "tool_draw"), primary=True)
        use = theme.button("Use a scheme…", partial(self.command_requested.emit, "use_scheme"))
        advice = "Draw the object on this image, or start from a face layout or a scheme that you saved."
        self.addWidget(theme.EmptyState("vector-polyline", "No points yet", advice, draw, use))
        self.addWidget(listing)
        for signal in self._document.shown_changed, self._document.project_changed:
            signal.connect(self._refresh)
        self._document.selection_changed.connect(self._show_selection)
        theme.on_change(self._restyle)

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        self._refresh()
        self._show_selection()

    def _button(self, icon: str, tip: str, command: str) -> QtWidgets.QToolButton:
        return theme.icon_button(icon, tip, partial(self.command_requested.emit, command))

    def _make_tree(self) -> QtWidgets.QTreeWidget:
        tree = QtWidgets.QTreeWidget()
        tree.setAccessibleName("Paths and points")
        tree.setColumnCount(2)
        tree.setHeaderHidden(True)
        tree.setUniformRowHeights(True)
        tree.setIndentation(14)
        tree.setIconSize(QtCore.QSize(20, 20))
        tree.setExpandsOnDoubleClick(False)
        tree.setSelectionMode(QtWidgets.QAbstractItemView.SelectionMode.ExtendedSelection)
        tree.setItemDelegate(_NameDelegate(self._canvas, tree))
        tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        tree.customContextMenuRequested.connect(
            lambda at: self._canvas.context_menu_requested.emit(tree.mapToGlobal(at))
        )
        tree.itemSelectionChanged.connect(self._take_selection)
        if header := tree.header():
            header.setStretchLastSection(False)
            header.setSectionResizeMode(_NAME, QtWidgets.QHeaderView.ResizeMode.Stretch)
            header.setSectionResizeMode(_DETAIL, QtWidgets.QHeaderView.ResizeMode.ResizeToContents)
        return tree

    def _restyle(self) -> None:
        self._marks = []
        self._refresh()

    def _refresh(self) -> None:
        """Called on every step of a drag, so only the rows that differ are touched."""
        shown = self._document.shown
        scheme = shown.shape.scheme if shown else self._document.scheme or Scheme()
        self.setCurrentIndex(int(scheme.size > 0))
        if not self.isVisible():
            return
        self._enable_buttons()
        marks = markers_of(shown.shape, shown.pins) if shown else [Marker.PROPOSED] * scheme.size
        if scheme.spans != self._scheme.spans:
            self._rebuild(scheme)
        restyled = scheme != self._scheme or not self._marks
        before: Sequence[Marker | None] = [None] * scheme.size if restyled else self._marks
        changed = [index for index, mark in enumerate(marks) if mark is not before[index]]
        self._scheme, self._marks = scheme, marks
        for index in changed:
            self._points[index].setIcon(_NAME, marker_icon(marks[index], point_colour(scheme, index)))
            if restyled or marks[index] in _NOTED or before[index] in _NOTED:
                self._describe_point(index)
        for number in {int(scheme.path_of[index]) for index in changed}:
            self._describe_path(number)
        if restyled:
            self._header.label.setText(counted(scheme.size, "point"))
            self._show_selection()

    def _rebuild(self, scheme: Scheme) -> None:
        unfolded = {number for number, item in enumerate(self._paths) if item.isExpanded()}
        self._updating = True
        self._borrowed = None
        self.tree.clear()
        self._points, self._paths = [_item(_POINT, index) for index in range(scheme.size)], []
        for number, span in enumerate(scheme.spans):
            self._paths.append(_item(_PATH, number) if len(span) > 1 else self._points[span[0]])
            if len(span) > 1:
                self._paths[-1].addChildren(self._points[span.start : span.stop])
        self.tree.addTopLevelItems(self._paths)
        for number, item in enumerate(self._paths):
            item.setExpanded(number in unfolded or scheme.size <= _OPEN_UP_TO)
        self._updating = False

    def _describe_point(self, index: int) -> None:
        item, mark, name = self._points[index], self._marks[index], self._scheme.landmarks[index].name
        _fill(item, name, f"Point {self._scheme.number(index)}")
        _detail(
            item,
            f"{mark.value * (mark in _NOTED)}   {self._scheme.number(index) if name else ''}".strip(),
            mark is Marker.ESTIMATED,
        )

    def _describe_path(self, number: int) -> None:
        path, span, item = self._scheme.paths[number], self._scheme.spans[number], self._paths[number]
        if path.size > 1:
            item.setIcon(_NAME, _path_icon(path, path_colour(self._scheme, number)))
            _fill(item, path.name, f"Path {number + 1}", theme.colours().text)
            estimates = self._marks[span.start : span.stop].count(Marker.ESTIMATED)
            role = "hole   " if path.hole else "inside   " if path.inside else ""
            numbers = f"{role}{self._scheme.number(span[0])}–{self._scheme.number(span[-1])}"
            _detail(item, f"{estimates} estimated" if estimates else numbers, estimates > 0)

    def _take_selection(self) -> None:
        if not self._updating:
            indices: list[int] = []
            for item in self.tree.selectedItems():
                point = item.data(_NAME, _POINT)
                indices += self._scheme.spans[item.data(_NAME, _PATH)] if point is None else [point]
            self._updating = True
            self._document.select(dict.fromkeys(indices))
            self._updating = False

    def _enable_buttons(self) -> None:
        structure = self._canvas.editor.scheme_commands
        one_path = len(structure.paths) == 1
        usable = one_path, one_path, bool(self._document.selection), one_path and bool(structure.lines)
        for button, enabled in zip(self._path_buttons, usable, strict=True):
            button.setEnabled(enabled and self._document.shown is not None and self._document.writable)

    def _show_selection(self) -> None:
        self._enable_buttons()
        model = self.tree.selectionModel()
        if self._updating or model is None or not self.isVisible():
            return
        chosen, items = set(self._document.selection), []
        for item, span in zip(self._paths, self._scheme.spans, strict=True):
            inside = [self._points[index] for index in span if index in chosen]
            items += [item] if len(inside) == len(span) else inside
        selection, flags = QtCore.QItemSelection(), QtCore.QItemSelectionModel.SelectionFlag
        for item in items:
            selection.select(self.tree.indexFromItem(item), self.tree.indexFromItem(item, _DETAIL))
        self._updating = True
        model.select(selection, flags.ClearAndSelect)
        if len(items) == 1:
            self._scroll_to(items[0])
            model.setCurrentIndex(self.tree.indexFromItem(items[0]), flags.NoUpdate)
        self._updating = False

    def _scroll_to(self, item: QtWidgets.QTreeWidgetItem) -> None:
        """A path that was unfolded only to show a point folds again when the selection leaves it."""
        path = item.parent()
        if self._borrowed and self._borrowed is not path and self._borrowed is not item:
            self._borrowed.setExpanded(False)
            self._borrowed = None
        if path and not path.isExpanded():
            self._borrowed = path
        self.tree.scrollToItem(item)


class _NameDelegate(QtWidgets.QStyledItemDelegate):
    """Edits the name, and not the stand-in that an unnamed row shows. The new name goes to the document."""

    def __init__(self, canvas: Canvas, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self._structure = canvas.editor.scheme_commands

    def createEditor(
        self, parent: QtWidgets.QWidget | None, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex
    ) -> QtWidgets.QWidget | None:
        if index.column() != _NAME:
            return None
        field = QtWidgets.QLineEdit(index.data(Qt.ItemDataRole.AccessibleDescriptionRole), parent)
        field.setPlaceholderText("Name, then Tab for the next")
        return field

    def setEditorData(self, editor: QtWidgets.QWidget | None, index: QtCore.QModelIndex) -> None:
        """The field has its text from the start, and a proposal that arrives must not overwrite what is typed."""

    def setModelData(
        self, editor: QtWidgets.QWidget | None, model: QtCore.QAbstractItemModel | None, index: QtCore.QModelIndex
    ) -> None:
        if isinstance(editor, QtWidgets.QLineEdit):
            self._structure.rename(editor.text(), point=index.data(_POINT), path=index.data(_PATH))


def _item(role: int, number: int) -> QtWidgets.QTreeWidgetItem:
    item = QtWidgets.QTreeWidgetItem()
    item.setData(_NAME, role, number)
    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
    item.setTextAlignment(_DETAIL, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return item


def _fill(item: QtWidgets.QTreeWidgetItem, name: str, stand_in: str, stand_in_colour: str = "") -> None:
    colours = theme.colours()
    item.setText(_NAME, name or stand_in)
    item.setData(_NAME, Qt.ItemDataRole.AccessibleDescriptionRole, name)
    item.setForeground(_NAME, QtGui.QColor(colours.text if name else stand_in_colour or colours.muted))
    item.setToolTip(_NAME, theme.tooltip(name or "Double-click to name it"))


def _detail(item: QtWidgets.QTreeWidgetItem, text: str, urgent: bool) -> None:
    item.setText(_DETAIL, f"{text} ")
    item.setForeground(_DETAIL, QtGui.QColor(theme.colours().proposed if urgent else theme.colours().muted))


def _path_icon(path: LandmarkPath, colour: str) -> QtGui.QIcon:
    """A ring for a closed path, an arc for an open one."""
    pixmap = QtGui.QPixmap(60, 60)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QtGui.QPainter(pixmap) as painter:
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        for ink, width in (theme.tint("#000000", 0.75), 11), (QtGui.QColor(colour), 6):
            style = Qt.PenStyle.SolidLine if path.connected else Qt.PenStyle.DotLine
            painter.setPen(QtGui.QPen(ink, width, style, Qt.PenCapStyle.RoundCap))
            painter.drawArc(14, 14 if path.closed else 8, 32, 32, 170 * 16, (360 if path.closed else 200) * 16)
    return QtGui.QIcon(pixmap)
