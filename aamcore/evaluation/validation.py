"""Cross-validation: every label is scored by a model that never saw it, or its group."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from aamcore.evaluation.scores import Evaluation
from aamcore.evaluation.trials import has_extent, scorable, score, warm_up
from aamcore.fitting import Search
from aamcore.model import Model, Settings
from aamcore.shapes import Example
from aamcore.stats import group_numbers
from aamcore.support.errors import AamError, ModelError
from aamcore.support.parallel import in_parallel
from aamcore.support.progress import Progress
from aamcore.training import train


@dataclass(frozen=True, eq=False)
class Fold:
    name: str
    """The label or group that was left out, or `fold 3` where there were several."""
    model: Model
    evaluation: Evaluation


def grouped(examples: Iterable[Example], pattern: str) -> list[Example]:
    """The examples, each in the group that this regular expression finds in its name: `^\\d+` puts 07-2m.jpg in 07."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise ModelError(f"{pattern!r} is not a regular expression: {error}.") from error
    found = []
    for example in examples:
        match = expression.search(example.name)
        if not (group := match and match[min(expression.groups, 1)]):
            raise ModelError(f"The pattern {pattern} finds no group in the name {example.name}.")
        found.append(replace(example, group=group))
    return found


def each_fold(
    examples: Iterable[Example],
    *,
    folds: int | None = None,
    settings: Settings | None = None,
    base: Model | None = None,
    starts: str = "pseudo",
    search: Search | None = None,
    progress: Progress | None = None,
) -> Iterator[Fold]:
    """Leave out each group in turn, or the groups dealt into `folds` parts. Labels of one image stay together."""
    progress = progress or Progress()
    named = [
        replace(example, name=example.name or f"label {number}", source=example.source or example.name)
        for number, example in enumerate(examples, 1)
    ]
    # Those that can be scored come first, so that their groups have the lowest numbers and every fold gets one.
    ordered = sorted(named, key=lambda example: not has_extent(example.shape))
    group_of = dict(zip(ordered, group_numbers(ordered).tolist(), strict=True))
    groups = {group_of[e]: e.group or e.name for e in reversed(ordered) if has_extent(e.shape)}
    if len(groups) < 2 or (folds is not None and folds < 2):
        raise ModelError("Cross-validation needs at least two labels or groups, and at least two folds.")
    whole = train(named, base=base, settings=settings, progress=progress, finder=False)
    named, count = scorable(whole, named), min(folds or len(groups), len(groups))
    warm_up(whole, search, starts)  # the folds reuse what this builds

    # Where the base has one of these images too, a fold must not get that label back from it.
    inherited = [exemplar for exemplar in whole.exemplars if exemplar.inherited]
    base = whole.retrained(inherited) if inherited else None

    def run(number: int) -> Fold:
        held = range(number, len(groups), count)
        model = train(
            [e for e in named if group_of[e] not in held], base=base, settings=whole.settings, reuse=whole, finder=False
        )
        warm_up(model, search, starts)
        evaluation = Evaluation()
        for example in named:
            progress.check()
            if group_of[example] in held:
                evaluation.add(score(model, starts, search, example))
        return Fold(groups[number] if count == len(groups) else f"fold {number + 1}", model, evaluation)

    for fold in progress.over(in_parallel(run, range(count)), "Cross-validating", count):
        if isinstance(fold, AamError):
            raise fold
        yield fold


def cross_validate(
    examples: Iterable[Example],
    *,
    folds: int | None = None,
    settings: Settings | None = None,
    base: Model | None = None,
    starts: str = "pseudo",
    search: Search | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """The pooled trials of `each_fold`."""
    pooled = Evaluation()
    for fold in each_fold(
        examples, folds=folds, settings=settings, base=base, starts=starts, search=search, progress=progress
    ):
        pooled.add(fold.evaluation)
    return pooled
