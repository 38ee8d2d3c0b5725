import darkdetect
import pytest

from annotator import theme
from annotator.qt import QtGui
from annotator.settings import Setting
from annotator.theme.palette import DARK, LIGHT


def luminance(colour):
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QtGui.QColor(colour).getRgbF()[:3]]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(one, other):
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("c", [LIGHT, DARK], ids=["light", "dark"])
def test_text_and_status_colours_have_the_contrast_that_wcag_asks(c):
    for ground in c.window, c.surface, c.selection:
        assert min(contrast(text, ground) for text in (c.text, c.muted)) >= 4.5
        assert min(contrast(mark, ground) for mark in (c.labelled, c.accepted, c.proposed, c.lost, c.draft)) >= 3
    assert contrast(c.on_accent, c.accent) >= 4.5


def test_the_theme_follows_the_system_unless_the_user_has_chosen(monkeypatch):
    icon = theme.icon("square")
    monkeypatch.setattr(darkdetect, "isDark", lambda: True)
    theme.apply()
    assert icon.pixmap(16).toImage().pixelColor(8, 8).name() == LIGHT.text
    theme.choose("system")
    assert icon.pixmap(16).toImage().pixelColor(8, 8).name() == DARK.text


def test_markup_in_a_users_text_stays_text():
    text = "<img src='x.png'> & <b>bold</b>"
    shown = QtGui.QTextDocument()
    shown.setHtml(theme.tooltip(text))
    assert shown.toPlainText() == text
    label = theme.Label(text)
    assert label.sizeHint().width() >= label.fontMetrics().horizontalAdvance(text)


def test_a_setting_survives_and_one_of_the_wrong_type_gives_way_to_the_default():
    Setting("places", []).set(["é 图, #1", "C:\\a"])
    assert Setting("places", []).get() == ["é 图, #1", "C:\\a"]
    assert Setting("places", 3).get() == 3
