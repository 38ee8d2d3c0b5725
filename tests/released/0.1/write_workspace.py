"""Write a set whose workspace holds something of every kind with release 0.1, and the values that it reads back.

Run it with that release on the path: PYTHONPATH=RELEASE python write_workspace.py
The set is left as by a kill: its last edit is in the journal, and has reached only one of its ASF files.
"""

import json
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np

import aamcore
from aamcore.labelset import Edit, LabelSet, Marks, Proposal, accept, accept_range, change_scheme
from aamcore.media import write_image
from aamcore.shapes import LandmarkPath, Origin, PointState, Scheme, Shape, editing

HERE = Path(__file__).parent
SCHEME = Scheme((LandmarkPath(3, closed=True), LandmarkPath(3)))
POINTS = np.array([[8, 6], [30, 8], [18, 24], [6, 28], [20, 30], [34, 27]], float)


def shape(by, **fields):
    return Shape(POINTS + by, SCHEME, **fields)


def listed(found):
    return found and {"points": np.nan_to_num(found.points, nan=-1).tolist(), "states": found.states.tolist()}


def work_on(labels):
    labels.apply(accept(labels, 0, shape(0)))
    labels.apply(accept(labels, 1, shape(1).with_state([2], PointState.OCCLUDED)))
    labels.apply(Edit(labels={0: shape(0.5), 2: shape(2), 3: shape(3)}), "Move points")
    proposals = {
        index: Proposal(shape(index, origin=Origin.PROPOSAL, confidence=0.75), np.arange(6.0)) for index in (4, 5)
    }
    proposals[6] = Proposal(shape(6, origin=Origin.LOST, confidence=0.125))
    labels.apply(Edit(proposals=proposals, pins={5: {3: (11, 33)}}, drafts={7: shape(7), 0: shape(0.25)}))
    labels.apply(accept_range(labels, [4]))
    marks = {
        0: Marks(person="Zoë", angle=-30.0, corrections=4, turn=1),
        1: Marks("implant; 50% <b>", excluded=True, turn=2),
        2: Marks(half_done=True, unusual=True, person="Zoë", angle=0.0),
        8: Marks("=blurred", excluded=True),
    }
    labels.apply(Edit(marks=marks))
    for point, name in enumerate(["nose", "left ear", "right ear", "α", "β", "tail"]):
        labels.apply(change_scheme(labels, editing.describe_points(labels.label(0), [point], "Name", name=name)))
    labels.apply(change_scheme(labels, editing.pair_points(labels.label(0), [(1, 2)])))
    aamcore.save_model(
        aamcore.train(labels.examples(), settings=aamcore.Settings(detail=32)), labels.place.home / "base-1.amf"
    )
    labels.remember("base model", {"name": "faces.amf", "copy": "base-1.amf"})
    labels.drop_anchor()
    labels.apply(change_scheme(labels, editing.reverse_path(labels.label(0), 1)), "Reverse path")
    labels.remember("frame", "2.png")
    labels.remember("model settings", asdict(aamcore.Settings(detail=48)))
    labels.remember("imported", {"3.png": {"ID": "specimen 3", "SCALE": "0.02"}})
    labels.stage(change_scheme(labels, editing.insert_points(labels.label(0), 0, 1, [[19, 5]])), "Insert point")
    labels.commit()
    labels.label_path(0).write_bytes(labels.files.by_frame[0].content)


def values(labels):
    def frame(index):
        proposal = labels.proposal(index)
        return {
            "label": listed(labels.label(index)),
            "draft": listed(labels.draft(index)),
            "proposal": listed(proposal and proposal.shape),
            "confidence": proposal and proposal.shape.confidence,
            "pins": {point: list(at) for point, at in labels.pins(index).items()},
            "marks": asdict(labels.marks(index)),
            "versions": [version.cause for version in labels.versions(index)],
        }

    return {"scheme": labels.scheme.to_json(), "frames": [frame(index) for index in range(len(labels))]}


with tempfile.TemporaryDirectory() as scratch:
    for number in range(9):
        picture = np.full((40, 48), 40, np.uint8)
        picture[8 + number : 26 + number, 10 + number : 30 + number] = 200
        write_image(Path(scratch, f"{number}.png"), picture)
    with LabelSet.open(scratch) as opened:
        work_on(opened)
        shutil.make_archive(HERE / "workspace", "zip", scratch)
        (HERE / "workspace.json").write_text(json.dumps(values(opened), ensure_ascii=False) + "\n", encoding="utf-8")
