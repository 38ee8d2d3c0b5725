"""How often the check on accepting a label finds a reversed path, and how often it objects to a sound one.

AAM_REAL_DATA=... python -m tests.benchmarks.reversed_paths
"""

import numpy as np

from aamcore.evaluation import Fault, looks_reversed
from tests.benchmarks.planted_faults import sets, spoil

TRIALS = 200


def main():
    print(
        f"| Set | Other labels | Found, of {TRIALS} | Warnings on {TRIALS} labels left as they are |\n|---|---|---|---|"
    )
    for name, read in sets():
        shapes, random = [example.shape for example in read()], np.random.default_rng(0)
        if spoil(Fault.REVERSED, shapes[0], None, (), random) is None:
            continue
        for count in 1, 5:
            found = warnings = 0
            for _ in range(TRIALS):
                shape, *others = (shapes[index] for index in random.permutation(len(shapes))[: count + 1])
                warnings += bool(looks_reversed(others, shape))
                found += bool(looks_reversed(others, spoil(Fault.REVERSED, shape, None, (), random)))
            print(f"| {name} | {count} | {found} | {warnings} |", flush=True)


if __name__ == "__main__":
    main()
