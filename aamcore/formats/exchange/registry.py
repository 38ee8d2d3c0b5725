"""The table of formats. The console, the window and the recognition of files all follow it."""

from aamcore.formats.exchange import (
    asf_sets,
    coco,
    cvat,
    dlc,
    dlib,
    imagej,
    labelme,
    ljson,
    masks,
    overlay,
    pts,
    sleap,
    stereomorph,
    tem,
    tidy,
    tps,
    wide,
    xy,
    yolo,
)
from aamcore.formats.exchange.records import Format
from aamcore.support.errors import AamError

# Where two would recognise a file, the first does.
_ROWS = (
    pts.FORMAT,
    pts.FROM_ZERO,
    tps.FORMAT,
    tps.FOR_TPSDIG,
    tem.FORMAT,
    dlib.FORMAT,
    cvat.FORMAT,
    labelme.FORMAT,
    coco.FORMAT,
    ljson.FORMAT,
    stereomorph.FORMAT,
    yolo.FORMAT,
    dlc.FORMAT,
    sleap.FORMAT,
    wide.SLEAP_ANALYSIS,
    imagej.FORMAT,
    tidy.FORMAT,
    wide.FORMAT,
    xy.FORMAT,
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
