"""Fit the constant weights of aamcore/finder/reliability.py, and print them with the errors that they were fitted on.

Run it again after any change to the finder: `python -m tests.benchmarks.reliability_weights [full|light|built-in]`.
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import aamcore
from aamcore.finder import Cues, Reliability, SearchImage
from aamcore.finder.reliability import LOST_ERROR
from aamcore.fitting import trained_finder
from aamcore.fitting.proposer import Proposer
from tests.benchmarks.finder_tasks import real_tasks, strangers, synthetic_tasks

_CLEARLY_FOUND = 0.055
_MISS_COST = 2
"""Of a wrong answer that passes, against a right one that is flagged."""


@dataclass(frozen=True)
class Case:
    task: str
    reliability: Reliability
    cues: Cues
    errors: np.ndarray | None
    """As shares of the diagonal. None for a picture without the object."""


def cases_of(tasks, features):
    for seed, task in enumerate(tasks):
        for labels in 1, 3, 10:
            model = aamcore.train(task.train[:labels], settings=aamcore.Settings(features=features))
            finder, reliability = trained_finder(model)
            pictures = [(e.image, e.shape) for e in task.test] + [
                (image, None) for image in strangers(task, tasks, 4, 3 * seed + labels)
            ]
            means = []
            for image, shape in pictures:
                proposer = Proposer(model, finder, reliability, SearchImage.of(image), image)
                proposal, errors = proposer.proposal(proposer.best_candidate()), None
                if shape:
                    errors = np.linalg.norm(proposal.fit.points - shape.points, axis=1) / proposal.diagonal
                    errors[~(shape.placed & model.taught_points)] = np.nan
                    means.append(100 * np.nanmean(errors))
                yield Case(task.name, reliability, proposal.cues, errors)
            lost = np.mean(np.array(means) > 100 * LOST_ERROR)
            print(
                f"{task.name}, {labels} labels: error {np.minimum(means, 20).mean():.2f}, {lost:.0%} lost", flush=True
            )


def logistic_weights(predictors, outcomes, ridge):
    def loss(weights):
        losses = np.logaddexp(0, np.where(outcomes, -1, 1) * (predictors @ weights))
        return losses @ np.where(outcomes, 1, _MISS_COST) + ridge * weights[1:] @ weights[1:]

    return minimize(loss, np.zeros(predictors.shape[1])).x


def point_weights(cases):
    """Each case counts equally, however many points it has."""
    rows = np.concatenate(
        [case.cues.predictors(case.reliability.weights, case.reliability.point_effects) for case in cases]
    )
    targets = np.log(np.concatenate([case.errors for case in cases]).clip(0, 0.5) + 0.002)
    shares = np.concatenate([np.full(len(case.errors), len(case.errors) ** -0.5) for case in cases])
    known = np.isfinite(targets)
    return np.linalg.lstsq((rows * shares[:, None])[known], (targets * shares)[known])[0]


def weights_of(cases):
    shown = [case for case in cases if case.errors is not None]
    found = [case for case in shown if np.nanmean(case.errors) < _CLEARLY_FOUND]
    lost = [case for case in shown if np.nanmean(case.errors) > LOST_ERROR]
    absent = [case for case in cases if case.errors is None]
    weights = {"points": point_weights(shown)}
    for name, wrong in ("presence", absent), ("found", lost):
        rows = np.array([case.reliability.fit_predictors(case.cues) for case in found + wrong])
        weights[name] = logistic_weights(rows, np.arange(len(rows)) < len(found), 0.005)
    weights["usual_match"] = np.mean(
        [c.cues.match(c.reliability.weights) for c in found if c.reliability.labels == 1], axis=0
    )
    return weights


def main():
    tasks = [*real_tasks(Path(os.environ["AAM_REAL_DATA"])), *synthetic_tasks()]
    for name, weights in weights_of(list(cases_of(tasks, sys.argv[1] if sys.argv[1:] else "full"))).items():
        print(f"{name}={tuple(weights.round(2).tolist())},")


if __name__ == "__main__":
    main()
