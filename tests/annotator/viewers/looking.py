"""What the tests of the views share: small sets, and ways to work lists, menus and file dialogs."""

import sample_sets
from aamcore import LabelSet
from aamcore.labelset import Edit
from annotator.qt import QtWidgets
from tests.annotator import events

KEYS = {"Modes": "Alt+3", "Review": "Alt+4"}


def small_faces(folder, labelled=8, unlabelled=2):
    """A copy of the first sample faces, of which the first ones have labels."""
    sample_sets.copy("faces", folder)
    with LabelSet.open(folder) as labels:
        truth, count = sample_sets.truth("faces"), len(labels)
        labels.apply(Edit(labels={i: truth[i] if i < labelled else None for i in range(count)}))
        spare = [labels.frames.host(index) for index in range(labelled + unlabelled, count)]
    for image in spare:
        image.unlink()
    return folder


def move_points(folder, index, moves):
    """Change a label before the set is opened. `moves(points)` edits them in place."""
    with LabelSet.open(folder) as labels:
        points = labels.label(index).points.copy()
        moves(points)
        labels.apply(Edit(labels={index: labels.label(index).with_points(points)}))


def visit(person, name, tab=None):
    """Go to a view by its key, and to one of its pages by a click. Returns the page."""
    person.press(KEYS[name]).wait()
    view = person.window.open_set.viewers[person.window.view]
    if tab:
        events.click(view.tabs, view.tabs.tabRect(list(view.pages).index(tab)).center())
    person.wait()
    return view.page


def open_model_panel(person):
    from annotator.panels import ModelPanel

    panel = person.window.findChild(ModelPanel)
    tabs = next(tabs for tabs in person.window.findChildren(QtWidgets.QTabWidget) if tabs.isAncestorOf(panel))
    titles = [tabs.tabText(place) for place in range(tabs.count())]
    events.click(tabs.tabBar(), tabs.tabBar().tabRect(titles.index("Model")).center())
    person.wait()
    return panel


def choose(box, text):
    """Pick from a combo box by the keyboard."""
    events.click(box)
    popup = box.view()
    events.key(popup, "Home", *["Down"] * box.findText(text), "Return")
    assert box.currentText() == text


def answer(person, path):
    """Type a name into the file dialog."""
    dialog = person.dialog(QtWidgets.QFileDialog)
    field = dialog.findChild(QtWidgets.QLineEdit, "fileNameEdit")
    field.setText(str(path))
    events.key(field, "Return")
    person.come_back()
    person.wait()


def export(person, page, words, path):
    """Pick the entry of the Export menu that starts with these words, and save it there."""
    events.click(page.export)
    menu = page.export.findChild(QtWidgets.QMenu)
    [entry] = [action for action in menu.actions() if action.text().startswith(words)]
    menu.setActiveAction(entry)
    events.key(menu, "Return")
    answer(person, path)


def words_on(widget):
    return " ".join(label.text() for label in widget.findChildren(QtWidgets.QLabel) if label.isVisible())
