"""Run exports through the tools that they are for, and bring those tools' own files back in.

The tools live in an environment of their own, without their deep-learning libraries:

    python -m venv readers
    readers/bin/pip install sleap-io "pandas<3" tables pydantic ruamel.yaml
    readers/bin/pip install opencv-python-headless matplotlib scikit-image
    readers/bin/pip install --no-deps deeplabcut ultralytics
    python -m tests.benchmarks.real_readers readers/bin/python --rscript Rscript

R needs the package geomorph, or with --geomorph-source a file that defines its `readland.tps`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from aamcore.labelset import Edit, LabelSet, Proposal, Track, export_labels, import_labels, set_scale
from aamcore.shapes import Landmark, LandmarkPath, Origin, PointState, Scheme, Shape
from tests.aamcore.media.makers import numbered, save, write_clip

NAMES = ["head", "thorax", "aile gauche é", "wing R"]
SCHEME = Scheme((LandmarkPath(1),) * 4, tuple(map(Landmark, NAMES)), ((2, 3),), ((1, 0), (1, 2), (1, 3)))
STILLS = ["CICHLID_01.png", "IMAGE_02.png", "SCALE_03.png"]
# A package's own __init__ would import torch, so its folder is put in the place of it.
WITHOUT_TORCH = """
import importlib.util, json, pathlib, sys, types
from unittest.mock import MagicMock
import numpy as np
def bare(name):
    sys.modules[name] = package = types.ModuleType(name)
    package.__path__ = list(importlib.machinery.PathFinder.find_spec(name.split(".")[0]).submodule_search_locations)
    package.__path__ = [str(pathlib.Path(package.__path__[0], *name.split(".")[1:]))]
    return package
out = pathlib.Path(sys.argv[1])
"""
# Each prints the points of every instance, by frame and then by track.
READERS = {
    "dlc": """
import pandas as pd
bare("deeplabcut"), bare("deeplabcut.utils")
sys.modules["deeplabcut.core.trackingutils"] = MagicMock()
from deeplabcut.utils.conversioncode import convertcsv2h5
(path,) = out.glob("labeled-data/*/CollectedData_AAM.h5")
ours = pd.read_hdf(path)
convertcsv2h5(out / "config.yaml", userfeedback=False)
theirs = pd.read_hdf(path)
pd.testing.assert_frame_equal(ours, theirs, check_index_type=False, check_column_type=False)
assert all(out.joinpath(*parts).is_file() for parts in theirs.index)
path.with_suffix(".csv").unlink(), (out / "CollectedData_AAM.csv").unlink()  # so that its HDF5 is what comes back
points = theirs.to_numpy().reshape(-1, 4, 2)
""",
    "sleap": """
import sleap_io
labels = sleap_io.load_slp(str(out / "labels.slp"))
assert labels.skeleton.edge_inds == [(1, 0), (1, 2), (1, 3)] and len(labels.skeleton.symmetries) == 1
assert all(frame.image.shape[:2] == (64, 128) for frame in labels)
points = np.array([instance.numpy() for frame in labels for instance in frame.user_instances])
sleap_io.save_slp(labels, str(out / "labels.slp"), embed=True, verbose=False)
""",
    "sleap-csv": """
import sleap_io
labels = sleap_io.load_csv(str(next(out.glob("*.csv"))))
order = [labels.skeleton.index(name) for name in NAMES]  # it sorts them
points = np.array([instance.numpy()[order] for frame in labels for instance in frame.instances])
""",
    "coco": """
import sleap_io
labels = sleap_io.load_coco(str(out / "landmarks.json"))
assert len(labels.skeleton.edges) == 3
points = np.array([instance.numpy() for frame in labels for instance in frame.instances])
""",
    "yolo": """
bare("ultralytics")
for name in "ultralytics.utils", "ultralytics.nn":
    for part in "", ".checks", ".downloads", ".ops", ".autobackend", ".patches", ".files":
        sys.modules[name + part] = MagicMock()
bare("ultralytics.data")
sys.modules.setdefault("torch", MagicMock())
from ultralytics.data.utils import img2label_paths, verify_image_label
images = sorted(map(str, out.glob("images/*.png")))
found = [verify_image_label((*pair, "", True, 1, 4, 3, False)) for pair in zip(images, img2label_paths(images))]
assert all(result[0] for result in found), found
rows = np.concatenate([result[4] for result in found])
points = np.where(rows[..., 2:] > 0, rows[..., :2] * (128, 64) - 0.5, np.nan)
""",
}


def new_set(folder, is_video):
    folder.mkdir()
    if is_video:
        write_clip(folder / "clip.mp4", (numbered(number, 64) for number in range(6)))
    for name in () if is_video else STILLS:
        save(folder / name, numbered(0, 64))
    return LabelSet.open(folder)


def label(labels, tracks):
    """Returns the points, by frame and then by track."""
    points = np.random.default_rng(0).uniform(5, 60, (3, len(tracks), 4, 2))
    shapes = {
        (index, track.key): Shape(points[index, place], SCHEME).with_state([2] * (index == 1), PointState.MISSING)
        for index in range(3)
        for place, track in enumerate(tracks)
    }
    labels.apply(Edit(labels=shapes, tracks=tracks, scheme=SCHEME))
    if len(labels) > 3:
        proposal = replace(shapes[0, ""], origin=Origin.PROPOSAL, confidence=0.5, scores=np.linspace(0, 1, 4))
        labels.apply(Edit(proposals={4: Proposal(proposal)}))
    return np.array([shape.points for shape in shapes.values()])


def output_of(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-1500:]
    return done.stdout.splitlines()


def through_python(python, format, scratch, is_video, tracks):
    with new_set(scratch / "from", is_video) as labels, new_set(scratch / "to", is_video) as target:
        points = label(labels, tracks)
        export_labels(labels, scratch / "out", format, proposals=format in ("dlc", "sleap"))
        script = f"NAMES = {NAMES!a}{WITHOUT_TORCH}{READERS[format]}print(json.dumps(points.tolist()))"
        np.testing.assert_allclose(json.loads(output_of(python, "-c", script, scratch / "out")[-1]), points, atol=0.001)
        import_labels(target, scratch / "out")
        np.testing.assert_allclose(
            [shape.points for shape in target.snapshot.usable_labels.values()], points, atol=0.001
        )


def through_geomorph(rscript, source, scratch, scale):
    with new_set(scratch / "from", False) as labels:
        points = label(labels, (Track(),))
        labels.apply(set_scale(labels, range(3), scale))
        (path,) = export_labels(labels, scratch / "out", "tps").files
    script = f"source('{source}')" if source else "library(geomorph)"
    script += f"; a <- readland.tps('{path}', 'ID', warnmsg = FALSE)"
    script += "; cat('\\n', dimnames(a)[[3]], '\\n', aperm(a, c(2, 1, 3)))"
    *_, names, numbers = output_of(rscript, "-e", script)
    assert names.split() == [name[:-4] for name in STILLS], names
    found = np.array(numbers.replace("NA", "nan").split(), float).reshape(points.shape) / (scale or 1)
    np.testing.assert_allclose(found * (1, -1) + (0, 63), points, atol=0.001)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="of the readers' environment")
    parser.add_argument("--rscript")
    parser.add_argument("--geomorph-source")
    parser.add_argument("--only", nargs="+", default=[*READERS, "tps"])
    args, failed = parser.parse_args(), False
    kinds = {
        "one object on stills": (False, (Track(),)),
        "two in a video": (True, (Track("", "she"), Track("he", "he"))),
    }
    trials = {
        f"{format}, {kind}": lambda scratch, format=format, how=how: through_python(args.python, format, scratch, *how)
        for format in READERS
        for kind, how in kinds.items()
    }
    for scale in (None, 0.25) if args.rscript else ():
        trials[f"tps, scale {scale}"] = lambda scratch, scale=scale: through_geomorph(
            args.rscript, args.geomorph_source, scratch, scale
        )
    for name, trial in trials.items():
        with tempfile.TemporaryDirectory() as scratch:
            try:
                if name.partition(",")[0] in args.only:
                    trial(Path(scratch))
                    print(f"{name}: read rightly", flush=True)
            except AssertionError as error:
                failed = True
                print(f"{name}: {error}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
