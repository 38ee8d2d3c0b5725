"""How high the audit ranks faults that were planted in sound labels.

AAM_REAL_DATA=... python -m tests.benchmarks.planted_faults [--seeds N] [--show] [SET ...]
"""

import argparse
import os
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import aamcore
import sample_sets
from aamcore.evaluation import Fault
from aamcore.geometry import diagonal
from aamcore.training import suggest_mirror_pairs

KINDS = (Fault.SWAPPED, Fault.MIRRORED, Fault.STRAY, Fault.REVERSED, Fault.SHIFTED, Fault.OTHER_IMAGE)
SHIFT = 15 / 280  # 15 px on a face, whose diagonal is about 280 px


def spoil(kind, shape, other, mirror_pairs, random):
    """`shape` with a fault of that kind, or None where its scheme cannot have one. `other` is another image's label."""
    points, scheme, size = shape.points.copy(), shape.scheme, diagonal(shape.points)
    placed, neighbours = np.flatnonzero(shape.placed), scheme.segments[shape.placed[scheme.segments].all(axis=1)]
    angle = random.uniform(0, 2 * np.pi)
    direction = np.array([np.cos(angle), np.sin(angle)])
    if kind is Fault.SWAPPED:
        pair = random.choice(placed, 2, replace=False)
        if len(neighbours) and random.random() < 0.5:
            pair = random.choice(neighbours)
        points[pair] = points[pair[::-1]]
    elif kind is Fault.MIRRORED and mirror_pairs:
        points = points[replace(scheme, mirror_pairs=mirror_pairs).mirror_order]
    elif kind is Fault.MIRRORED:
        points[:, 0] = 2 * points[:, 0].mean() - points[:, 0]
    elif kind is Fault.STRAY:
        points[random.choice(placed)] += random.uniform(0.1, 0.25) * size * direction
    elif kind is Fault.REVERSED:
        spans = [
            span for span, path in zip(scheme.spans, scheme.paths, strict=True) if path.connected and path.size > 2
        ]
        if not spans:
            return None
        span = spans[random.integers(len(spans))]
        points[span] = points[span][::-1]
    elif kind is Fault.SHIFTED:
        points += SHIFT * size * direction
    else:
        points = other.points
    return shape.with_points(points)


def plant(examples, count, seed, mirror_pairs):
    """The examples with `count` faults, of each kind in turn, and the kind at each place."""
    random, spoilt, planted = np.random.default_rng(seed), list(examples), {}
    places = random.permutation(len(examples)).tolist()
    turn = seed * count
    while len(planted) < count:
        kind, turn = KINDS[turn % len(KINDS)], turn + 1
        example, other = examples[places[len(planted)]], examples[places[-1 - len(planted)]]
        if shape := spoil(kind, example.shape, other.shape, mirror_pairs, random):
            spoilt[places[len(planted)]] = replace(example, shape=shape)
            planted[places[len(planted)]] = kind
    return spoilt, planted


def load(path):
    with aamcore.LabelSet.open(path, read_only=True) as labels:
        return [replace(example, image=example.pixels()) for example in labels.examples()]


def load_sample(name):
    """With the names and mirror pairs of its points, which ASF files do not hold."""
    scheme = sample_sets.scheme(name)
    return [replace(example, shape=replace(example.shape, scheme=scheme)) for example in load(sample_sets.folder(name))]


def sets():
    """Name, and a function that loads the set."""
    yield "heads (synthetic)", lambda: load_sample("heads")
    if "AAM_REAL_DATA" in os.environ:
        data = Path(os.environ["AAM_REAL_DATA"])
        for name in "faces", "hands", "hearts":
            yield name, lambda name=name: load(data / "stills" / name)
        yield "faces, 12 labels", lambda: load(data / "stills/faces")[::19][:12]
        for name in "house", "tongue", "lips":
            yield name, lambda name=name: load(min((data / "clips" / name).glob("*/*.[ma][pv][4i]")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--show", action="store_true", help="print the faults that were missed or misnamed")
    options = parser.parse_args()
    print("| Set | Labels | Faults a run | Places counted | Found | Worst run | Named rightly | Suspects when clean |")
    print("|---|---|---|---|---|---|---|---|")
    for name, read in sets():
        if options.names and name.split()[0] not in options.names:
            continue
        examples = read()
        count = int(np.clip(round(len(examples) / 10), 1, 10))
        places, pairs = -(-3 * count // 2), suggest_mirror_pairs(aamcore.train(examples))
        found, named, began = Counter(), 0, time.perf_counter()
        seeds = options.seeds * (2 if count < 3 else 1)
        for seed in range(seeds):
            spoilt, planted = plant(examples, count, seed, pairs)
            for rank, finding in enumerate(aamcore.audit(spoilt)):
                if kind := planted.get(finding.index):
                    found[seed] += rank < places
                    named += finding.fault is kind
                    if options.show and (rank >= places or finding.fault is not kind):
                        print(f"  seed {seed}: {kind.value} at {rank + 1}, {finding.score:.2f}: {finding.reason}")
        suspects = [finding for finding in aamcore.audit(examples) if finding.suspect]
        if options.show:
            print(f"  {(time.perf_counter() - began) / (seeds + 1):.1f} s a run")
            print(*(f"  clean: {f.name} {f.score:.2f} {f.reason}" for f in suspects), sep="\n")
        total, worst = count * seeds, min(found[seed] for seed in range(seeds))
        cells = name, len(examples), count, places, f"{found.total()} of {total}", worst, named, len(suspects)
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
