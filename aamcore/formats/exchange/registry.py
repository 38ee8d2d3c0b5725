"""The table of formats. The console, the window and the recognition of files all follow it."""

from aamcore.formats.exchange import asf_sets, coco, dlc, dlib, ljson, masks, overlay, pts, tidy, tps
from aamcore.formats.exchange.records import Format
from aamcore.support.errors import AamError

# Where two would recognise a file, the first does.
_ROWS = (
    pts.FORMAT,
    pts.FROM_ZERO,
    tps.FORMAT,
    dlib.FORMAT,
    coco.FORMAT,
    dlc.FORMAT,
    ljson.FORMAT,
    tidy.FORMAT,
    asf_sets.FORMAT,
    masks.MASKS,
    masks.REGIONS,
    overlay.FORMAT,
    overlay.IMAGES,
)
FORMATS = {row.name: row for row in _ROWS}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise AamError(f"There is no format called {name!r}. The formats are {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]
