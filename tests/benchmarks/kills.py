"""Kill the workbench at random moments of editing, and check what it leaves.

    python -m tests.benchmarks.kills [--kills 200] [--small-disk FOLDER]

A child process edits several tracks of a video through the window's document. It reports a fingerprint of the set
after each edit, before saving it, and again when the gesture has ended. After the kill, the set must open with the
fingerprint of the last gesture that ended, or of an edit since. With --small-disk, which must be a file system of a
few MB with nothing else on it, the disk is also filled up at a random moment before each kill.
"""

import argparse
import hashlib
import multiprocessing
import os
import random
import re
import shutil
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from aamcore.formats import read_shape
from aamcore.labelset import Edit, LabelSet, set_attributes
from aamcore.shapes import editing
from annotator.document import Document, edits
from annotator.jobs import JobRunner
from annotator.qt import QtWidgets
from annotator.tools.instance_commands import InstanceCommands
from annotator.workflows import Workflows
from tests.aamcore.labelset.sets import SIZE, make_clip, same_place, shifted, troubled

FRAMES = 30


def fingerprint(labels):
    snapshot = labels.snapshot
    parts = [
        snapshot.scheme,
        snapshot.tracks,
        sorted((name, sorted(row.items())) for name, row in snapshot.rows.items()),
    ]
    for key in snapshot.keys_on(range(len(labels))):
        file, instance = snapshot.files.by_key.get(key), snapshot.instance(key)
        shapes = [
            each.points.tobytes() for each in (instance.draft, instance.proposal and instance.proposal.shape) if each
        ]
        parts += [file and file.content, shapes, dict(snapshot.pins(key)), instance.review, snapshot.marks(key.frame)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def make_set(folder):
    """Two tracks, each labelled on every fourth frame."""
    path = make_clip(folder, FRAMES, labelled=range(0, FRAMES, 4))
    with LabelSet.open(path) as labels:
        labels.apply(Edit(labels={(index, "second"): shifted(label, 3) for index, label in labels.keyframes().items()}))
    return path


def gestures(workflows, rng):
    document, accepting, instances = workflows.document, workflows.accepting, InstanceCommands(workflows.document)

    def drag():
        point = rng.randrange(document.scheme.size)
        edits.move_points(document, {point: document.shown.shape.points[point] + rng.uniform(-1, 1)})

    def accept():
        document.show_image(document.index, workflows.images.read(document.index))
        document.mark_seen(document.instances)
        accepting.accept()

    def change_scheme():
        shape = document.shown.shape
        grown = editing.insert_points(shape, 1, 1, shape.points[[-1]] + 2)
        edits.change_scheme(document, grown if shape.scheme.size == 9 else editing.delete_points(shape, [7]))

    def delete():
        if len(document.labels.keyframe_indices) > 6:
            edits.set_shape(document, None, "Delete")

    return {
        "drag": drag,
        "accept": accept,
        "scheme": change_scheme,
        "delete": delete,
        "note": lambda: edits.set_marks(document, note=str(rng.random())),
        "propagate": lambda: workflows.propagation.running or workflows.propagation.over(),
        "accept range": lambda: workflows.ranges.accept(range(FRAMES)),
        "clear range": lambda: workflows.ranges.clear(range(rng.randrange(FRAMES))),
        "duplicate": lambda: len(document.snapshot.tracks) < 4 and instances.duplicate(),
        "swap tracks": lambda: (
            instances.several and instances.swap(rng.choice(instances.other_tracks).key, onwards=True)
        ),
        "rename track": lambda: instances.rename(f"fly {rng.randrange(1000)}", document.key.track),
        "attribute": lambda: document.apply(
            set_attributes(document.snapshot, [document.index], {"person": str(rng.random())}), "Describe"
        ),
        "undo": document.undo,
        "redo": document.redo,
    }


def work(path, seed, pipe):
    application, rng = QtWidgets.QApplication([]), random.Random(seed)
    document = Document.open(path)
    labels, stage = document.label_set, document.label_set.stage

    def stage_and_report(edit, cause="", **options):
        inverse = stage(edit, cause, **options)
        pipe.send(("staged", fingerprint(labels), cause))
        return inverse

    labels.stage = stage_and_report
    workflows = Workflows(document, JobRunner())
    choices = list(gestures(workflows, rng).values())
    pipe.send(("staged", fingerprint(labels), "opening"))
    while True:
        pipe.send(("unsaved" if document.save_error else "ended", None, ""))
        document.go_to(rng.randrange(FRAMES), rng.choice(document.snapshot.tracks).key)
        if document.shown:
            rng.choice(choices)()
        for _ in range(rng.choice([1, 1, 1, 100]) if workflows.propagation.running else 1):
            time.sleep(0.001)
            application.processEvents()


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        for _ in range(2**14):  # it stops at 64 MB, should the disk not be a small one
            ballast.write(bytes(4096))


def kill_once(context, path, seed, longest, disk):
    """Returns the fingerprints that the set may have now, what the child was doing, and whether a save had failed."""
    rng = random.Random(seed)
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=work, args=(path, seed, theirs))
    child.start()
    theirs.close()
    reports = [ours.recv()]
    for is_last in (False, True):
        deadline = time.monotonic() + rng.uniform(0, longest / 2)
        while (left := deadline - time.monotonic()) > 0:
            if ours.poll(left):
                reports.append(ours.recv())
        if disk and not is_last:
            fill(disk)
    assert child.is_alive(), "the workbench died by itself"
    child.kill()
    child.join()
    with suppress(EOFError, OSError):
        while True:
            reports.append(ours.recv())
    allowed = []
    for event, state, _ in reports:
        allowed = allowed[-1:] if event == "ended" else allowed + [state] * (event == "staged")
    event, _, cause = reports[-1]
    shown = any(event == "unsaved" for event, *_ in reports)
    return allowed, (cause or "proposal") if event == "staged" else "between edits", shown


def check(path, allowed):
    """Returns whether the kill had left ASF files unwritten, and the fingerprint."""
    with LabelSet.open(path, read_only=True) as labels:
        assert fingerprint(labels) in allowed, "the set is in a state that it never had, or has lost a gesture"
        interrupted = any(
            file.content != (found.read_bytes() if (found := path.with_name(name)).exists() else None)
            for name, file in labels.snapshot.files.by_name.items()
        )
        state = fingerprint(labels)
    return interrupted, state


def check_recovered(path, state):
    with LabelSet.open(path) as labels:
        assert (labels.writable, labels.notices, troubled(labels), fingerprint(labels)) == (True, [], [], state)
        keys = [key for key in labels.snapshot.keys_on(range(FRAMES)) if labels.label(key)]
        assert set(path.parent.glob("*.asf")) == set(map(labels.label_path, keys))
        assert all(same_place(read_shape(labels.label_path(key), SIZE), labels.label(key)) for key in keys)


def run(folder, kills, longest=1.5, fill_disk=False):
    """Raises an AssertionError at the first loss. Returns a tally of where the kills fell."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["annotator.workflows", "aamcore.tracking.propagation", "aamcore.media.video"])
    tally = Counter()
    for seed in range(kills):
        if seed % 10 == 0:
            shutil.rmtree(folder / "set", ignore_errors=True)
            path = make_set(folder / "set")
        allowed, activity, failure_shown = kill_once(context, path, seed, longest, folder if fill_disk else None)
        interrupted, state = check(path, allowed)
        (folder / "ballast").unlink(missing_ok=True)
        check_recovered(path, state)
        tally["killed during: " + re.sub(r":.*| \d+", "", activity)] += 1
        tally["left ASF files for the journal to finish"] += interrupted
        tally["showed a failure to save"] += failure_shown
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--small-disk", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.small_disk) as scratch:
        os.environ.update(XDG_DATA_HOME=scratch, QT_QPA_PLATFORM="offscreen")
        tally = run(Path(scratch), options.kills, fill_disk=options.small_disk is not None)
    print(f"{options.kills} kills. Each time the set opened whole, with every saved gesture.")
    for what, count in sorted(tally.items()):
        print(f"{count:5}  {what}")


if __name__ == "__main__":
    main()
