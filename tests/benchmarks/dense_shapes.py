"""Print the CPU time and peak memory of the audit, of training and of one more label, for 21 labels of an outline.

`python -m tests.benchmarks.dense_shapes POINTS`. The peak is the process's so far, so each size needs its own run.
"""

import resource
import sys
import time

import cv2
import numpy as np

import aamcore


def outline(number, count):
    random, turns = np.random.default_rng(number), np.linspace(0, 2 * np.pi, count, endpoint=False)
    waves = [np.cos(3 * turns), np.sin(2 * turns), np.cos(turns), np.cos(4 * turns)]
    radii = 110 * (1 + random.normal((0.2, 0.1, 0, 0), 0.04) @ waves)
    points = 200 + radii[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    image = cv2.fillPoly(np.full((400, 400), 60, np.uint8), [points.round().astype(np.int32)], 180)
    image = random.normal(cv2.GaussianBlur(image, (0, 0), 1.5), 6).astype(np.uint8)
    shape = aamcore.Shape(random.normal(points, 0.3), aamcore.Scheme((aamcore.LandmarkPath(count, closed=True),)))
    return aamcore.Example(image, shape, f"{number}.png", stamp="1")


def timed(name, work):
    began = time.process_time()
    result = work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{name}: {time.process_time() - began:.2f} s, {peak} MB", flush=True)
    return result


def main():
    labels = [outline(number, int(sys.argv[1])) for number in range(22)]
    timed("audit", lambda: aamcore.audit(labels[:-1]))
    model = timed("training", lambda: aamcore.train(labels[:-1]))
    timed("one more label", lambda: aamcore.train(labels, reuse=model))


if __name__ == "__main__":
    main()
