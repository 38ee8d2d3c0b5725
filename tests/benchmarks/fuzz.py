"""Feed each parser mutated files, and report any that raises something other than an AamError, or takes too long.

python -m tests.benchmarks.fuzz [--seconds 600] [--seed 0] [TARGET ...]
"""

import argparse
import io
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import aamcore
from aamcore import formats
from aamcore.shapes import Origin, PointState
from aamcore.support.errors import AamError
from tests.aamcore.formats.shapes import SHAPE
from tests.aamcore.media.makers import save

SLOWEST_SECONDS = 1.0
MOST_KEPT = 200
WORDS = (
    b"0 -1 1e999 1e308 -1e-320 nan inf 10000 10001 2147483648 99999999999999999999 0x10 1_0 1,5 1.2.3 null true [] {} "
    b'"" "x" [[1]] # % = : ; , { } [ ] " < > & LM= LM3= POINTS= CURVES= OUTLINES= SCALE= IMAGE= n_points: missing= '
    b"occluded=0-99999999999 confidence= x y z"
).split()
WORDS += [b"\n", b"\r", b"\0", b"\t", b"\xff\xfe", b"9" * 5000, *(c.encode() for c in "²٣\u2028\ufeff")]


def exported(format, scratch, suffix=None):
    frames = aamcore.open_frames(save(scratch / "set" / "a.png"))
    shape = SHAPE.with_state([1, 2], PointState.OCCLUDED).with_state([5], PointState.MISSING)
    proposal = replace(shape, origin=Origin.PROPOSAL, confidence=0.5, scores=np.linspace(0, 1, 8))
    entries = [formats.ExportEntry(0, shape, "tom", 0, "tom"), formats.ExportEntry(0, proposal, "jerry", 1, "jerry")]
    files = formats.write_annotations(frames, entries, scratch / format, formats.FORMATS[format]).files
    return next(file for file in files if file.suffix == (suffix or formats.FORMATS[format].suffixes[0])).read_bytes()


def model_file(scratch):
    image = np.random.default_rng(0).integers(255, size=(60, 80), dtype=np.uint8)
    examples = [aamcore.Example(image, SHAPE.with_points(SHAPE.points * scale)) for scale in (1, 0.9)]
    aamcore.save_model(aamcore.train(examples), scratch / "seed.amf")
    return (scratch / "seed.amf").read_bytes()


def read_asf(path):
    formats.peek_asf(path.read_bytes())
    asf = formats.read_asf(path)
    formats.format_asf(asf.shape((640, 480)), (640, 480), asf.host)


def read_annotations(path):
    for found in formats.read_annotations(path).found:
        found.shape_on((640, 480))


TPS = b"LM=2\n1 2\n-1 -1\nCURVES=1\nPOINTS=2\n3,5 4\n5 6\nIMAGE=a.png\nID=0\nSCALE=0.5\n" * 2
ONLY_READ = {
    "imagej": b" ,Label,Area,Mean,X,Y,Slice,Counter\n"
    b"1,a.tif:1,0,9,1.5,2,1,0\n2,a.tif:2,0,9,3,4,2,1\n3,Mean,0,9,2,3,1,0\n",
    "stereomorph": b"<shapes type=list>\n<scaling type=vector >0.5</scaling>\n"
    b"<scaling.units type=vector >mm</scaling.units>"
    b"\n<landmarks.pixel type=matrix rownames=TRUE nrow=2 ncol=2 >\na\t1\t2\nb\t3\t4\n</landmarks.pixel>\n</shapes>",
    "xy": b"# points\n3\nnose 1 2\near 3,5 4\ntail NA NA\n",
}
# name: (suffix, a valid file from a scratch folder, the reader)
TARGETS = {
    "asf": (".asf", partial(exported, "asf"), read_asf),
    "pts": (".pts", partial(exported, "pts"), read_annotations),
    "tps": (".tps", lambda _: TPS, read_annotations),
    "acf": (".acf", lambda _: b"# ACF\n" + b" # a\n".join(b"1 0 0 0 0 0 0 1 1 95 95 95 1 1".split()), formats.read_acf),
    "aof": (".aof", lambda _: b"# AOF\n10 5 # size\n.1 3\n3 5\n2 3\n", formats.read_aof),
    "model": (".amf", model_file, aamcore.load_model),
    "dlc-h5": (".h5", partial(exported, "dlc", suffix=".h5"), read_annotations),
    **{name: (".txt", lambda _, content=content: content, read_annotations) for name, content in ONLY_READ.items()},
    **{
        name: (formats.FORMATS[name].suffixes[0], partial(exported, name), read_annotations)
        for name in (
            "dlib",
            "coco",
            "ljson",
            "dlc",
            "csv",
            "wide",
            "sleap-csv",
            "sleap",
            "yolo",
            "cvat",
            "labelme",
            "tem",
        )
    },
}


def mutate(content, chance):
    """Changes a byte, a word or a line. A zip's member is usually changed within it, to get past the checksum."""
    if content.startswith(b"PK") and chance.random() < 0.8:
        return mutate_member(content, chance)
    pattern = chance.choice([rb"(?s).", rb"[\w.+-]+|\W", rb"[\w.+-]+|\W", rb"[^\n]*\n|[^\n]+"])
    start = chance.choice([0, 0, chance.randrange(len(content) + 1), max(len(content) - 800, 0)]) * (
        len(content) > 5000
    )
    pieces = re.findall(pattern, content[start : start + 5000]) or [b""]
    place = chance.randrange(min(len(pieces), chance.choice([150, len(pieces)])))
    old, word = pieces[place], chance.choice(WORDS)
    changes = [
        b"",
        word,
        word,
        word,
        old + word,
        old * chance.choice([2, 3, 50]),
        chance.choice(pieces),
        chance.randbytes(1),
    ]
    pieces[place] = chance.choice(changes)
    changed = content[:start] + b"".join(pieces) + content[start + 5000 :]
    return changed[: chance.randrange(len(changed) + 1)] if chance.random() < 0.03 else changed[:2_000_000]


def mutate_member(content, chance):
    packed = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(packed, "w") as target:
            victim = chance.choice([*source.namelist(), *source.namelist()[:1] * 3])
            for name in source.namelist():
                target.writestr(name, mutate(source.read(name), chance) if name == victim else source.read(name))
    except Exception:  # an earlier mutation broke the archive itself
        return content
    return packed.getvalue()


def fuzz(name, seconds=None, runs=None, seed=0):
    """Returns (files tried, files accepted, an offending file for each fault)."""
    suffix, make, read = TARGETS[name]
    chance, faults, tried, accepted = random.Random(seed), {}, 0, 0
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        path, kept = Path(scratch) / f"case{suffix}", [make(Path(scratch))]
        path.write_bytes(kept[0])
        read(path)
        deadline = time.monotonic() + (seconds or np.inf)
        while time.monotonic() < deadline and tried != runs:
            content = chance.choice([kept[0], chance.choice(kept)])
            for _ in range(chance.choice([1, 1, 2, 4])):
                content = mutate(content, chance)
            path.write_bytes(content)
            tried, began = tried + 1, time.process_time()
            try:
                read(path)
                accepted += 1
                kept = [kept[0], *kept[1:][-MOST_KEPT:], content]
            except AamError as error:
                str(error)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                faults.setdefault(f"{type(error).__name__} at {place.filename}:{place.lineno}", content)
            if time.process_time() - began > SLOWEST_SECONDS:
                faults.setdefault(f"took over {SLOWEST_SECONDS} s", content)
    return tried, accepted, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--seconds", type=float, default=600, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    args, clean = parser.parse_args(), True
    for name in args.targets or TARGETS:
        tried, accepted, faults = fuzz(name, args.seconds, seed=args.seed)
        print(f"{name}: {tried:,} files, {accepted:,} accepted, {len(faults)} faults", flush=True)
        for fault, content in faults.items():
            with tempfile.NamedTemporaryFile(prefix="fuzz-", suffix=TARGETS[name][0], delete=False) as file:
                file.write(content)
            print(f"  {fault}: {file.name}", flush=True)
            clean = False
    sys.exit(not clean)


if __name__ == "__main__":
    main()
