"""What makes the views look like one product: colours, icons and small shared widgets."""

from annotator.theme.icons import icon
from annotator.theme.palette import PATH_COLOURS, Colours, colours, tint
from annotator.theme.style import apply, choose, chosen, on_change
from annotator.theme.widgets import (
    GAP,
    MARGIN,
    ElidedLabel,
    EmptyState,
    IconLabel,
    Label,
    SectionHeader,
    button,
    column,
    confirm,
    icon_button,
    menu_text,
    message_box,
    row,
    rule,
    scaled_font,
    tooltip,
)

__all__ = [
    "GAP",
    "MARGIN",
    "PATH_COLOURS",
    "Colours",
    "ElidedLabel",
    "EmptyState",
    "IconLabel",
    "Label",
    "SectionHeader",
    "apply",
    "button",
    "choose",
    "chosen",
    "colours",
    "column",
    "confirm",
    "icon",
    "icon_button",
    "menu_text",
    "message_box",
    "on_change",
    "row",
    "rule",
    "scaled_font",
    "tint",
    "tooltip",
]
