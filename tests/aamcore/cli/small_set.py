"""What the `aamc` fixture's folder holds."""

from pathlib import Path

from tests.aamcore import blobs

ACF = "\n".join(map(str, [2, 2, 0, 0, 0, 0, 0, 1, 1, 95, 95, 99, 1, 1]))
EXAMPLES = blobs.examples(4)


def names(folder, pattern="*"):
    return sorted(path.name for path in Path(folder).glob(pattern))
