"""Print the figures on drags and on the order of labelling that docs/fitting.md quotes.

`python -m tests.benchmarks.finder_figures drags` also runs on release 0.1.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np

import aamcore
from aamcore import fitting

sys.path.insert(0, str(Path(__file__).with_name("yardstick") / "unaided"))

from measure import as_points, as_shape, count_fixes, misses

LABELS = 10


def rounds():
    """For each round of each unaided set: its name, tolerance, examples to learn from and examples to fit."""
    for path in sorted(Path(os.environ["AAM_REAL_DATA"]).glob("unaided/*/stills.json")):
        task = json.loads(path.read_text())
        shapes = {name: as_shape(as_points(points), task) for name, points in task["points"].items()}
        for names in task["rounds"]:
            parts = (
                [aamcore.Example(aamcore.read_image(path.parent / n), shapes[n], n, stamp="1") for n in names[part]]
                for part in ("train", "test")
            )
            yield path.parent.name, task["tolerance_px"], *parts


def drags():
    """How often a drag, worst point first, puts a point that was within the tolerance beyond it."""
    spoilt, exposed = [], 0
    for _, tolerance, train, test in rounds():
        model = aamcore.train(train[:LABELS])
        for example in test:
            truth, fit, pins = example.shape.points, aamcore.fit(model, example.image), {}
            while np.nanmax(before := misses(fit, truth)) > tolerance:
                pins[int(np.nanargmax(before))] = truth[np.nanargmax(before)]
                fit = aamcore.fit(model, example.image, fit.points, dict(pins))
                spoilt.append(((before <= tolerance) & (misses(fit, truth) > tolerance)).sum())
                exposed += (before <= tolerance).sum()
    print(f"{np.count_nonzero(spoilt)} of {len(spoilt)} drags spoil a point: {sum(spoilt)} of {exposed} good points")


def order():
    """The fixes left on the test images by 3 labels and 5 more, taken in turn or where the model is in most doubt."""
    for name, tolerance, train, test in rounds():
        fixes = []
        for chosen in False, True:
            labelled, rest = train[:3], train[3:18]
            model = aamcore.train(labelled)
            for _ in range(5):
                fits = {index: aamcore.fit(model, each.image) for index, each in enumerate(rest)} if chosen else None
                labelled.append(rest.pop(fitting.most_informative(model, fits) if chosen else 0))
                model = aamcore.train(labelled, reuse=model)
            fixes.append(
                np.mean(
                    [count_fixes(model, e.image, aamcore.fit(model, e.image), e.shape.points, tolerance) for e in test]
                )
            )
        print(f"{name}: {fixes[0]:.2f} fixes in turn, {fixes[1]:.2f} by doubt", flush=True)


if __name__ == "__main__":
    {"drags": drags, "order": order}[sys.argv[1]]()
