"""Repeat the experiment of Cootes, Edwards and Taylor (1998) on the IMM faces, and print how often each search fails.

The 40 people are dealt into four parts, and each part is searched with a model of the other three. Each face has 27
starts: the mean shape on the label, moved by -15, 0 or 15 px in x and in y, at 90, 100 or 110% of its size.
A search fails if its mean point error is over 7.5 px, at a face width of 200 px.
"""

import argparse
import os
from itertools import product
from pathlib import Path

import numpy as np

import aamcore
from aamcore.evaluation import grouped, point_to_point
from aamcore.fitting import SEARCHES
from aamcore.geometry import Similarity
from aamcore.model import AppearanceSettings

SHIFTS, SCALES = (-15, 0, 15), (0.9, 1, 1.1)
FACE_WIDTH, FAILURE = 200, 7.5
FOLDS = 4


def errors(model, example, search):
    image, truth = example.pixels(), example.shape
    mean = Similarity.between(model.mean, truth.points)(model.mean)
    for x, y, scale in product(SHIFTS, SHIFTS, SCALES):
        start = Similarity.about(mean.mean(axis=0), scale)(mean) + np.array([x, y])
        found = aamcore.fit(model, image, start, search=search).points
        yield point_to_point(found, truth) * FACE_WIDTH / np.ptp(truth.points[:, 0])


def measure(examples, search, learning):
    people = sorted({example.group for example in examples})
    settings = aamcore.Settings(appearance=AppearanceSettings(learning=learning))
    found = []
    for fold in range(FOLDS):
        unseen = people[fold::FOLDS]
        model = aamcore.train([e for e in examples if e.group not in unseen], settings=settings)
        found += [error for e in examples if e.group in unseen for error in errors(model, e, search)]
    return np.array(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=os.environ.get("AAM_REAL_DATA"), help="by default, AAM_REAL_DATA")
    parser.add_argument("--search", choices=SEARCHES, help="only this search")
    parser.add_argument("--learning", default=AppearanceSettings().learning, help="the classic search's method")
    args = parser.parse_args()
    data = args.data or parser.error("name the folder of real data")
    with aamcore.LabelSet.open(data / "stills" / "faces", read_only=True) as labels:
        examples = grouped(labels.examples(), r"^\d+")
        for name in [args.search] if args.search else SEARCHES:
            found = measure(examples, SEARCHES[name], args.learning)
            failed = found > FAILURE
            print(
                f"{name:8} {failed.sum()} of {len(found)} searches failed ({failed.mean():.1%}); "
                f"the others ended {found[~failed].mean():.2f} px from the label"
            )


if __name__ == "__main__":
    main()
