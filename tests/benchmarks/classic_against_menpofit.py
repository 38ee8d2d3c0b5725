"""Print the error and speed of the classic search on the yardstick's stills, beside menpofit's holistic AAM.

Each task is run by one tool and then the other. Times are processor time, so that other work does not tilt them.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean, geometric_mean, median

sys.path.insert(0, str(Path(__file__).with_name("yardstick")))

import protocol
from tools import TOOLS


def score(tool_name, folder, labels):
    """The mean error, and the median milliseconds of a fit."""
    tool, errors, times = TOOLS[tool_name](), [], []
    for task in protocol.rounds(folder, labels):
        images = [tool.load(label) for label in task.train]
        model = tool.train(images, task.train)
        tool.fit(model, images[0], task.train[0].points)
        for label, start in zip(task.test, task.starts, strict=True):
            image, began = tool.load(label), time.process_time()
            found = tool.fit(model, image, start)
            times.append(1000 * (time.process_time() - began))
            errors.append(protocol.error(found, label.points))
    return fmean(errors), median(times)


def scored_by(python, tool, folder, labels):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1", "PYTHONWARNINGS": "ignore"}
    command = [python, __file__, "--score", tool, str(folder), str(labels)]
    return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="?", metavar="PYTHON", help="a Python that has menpofit: see make-peer-env")
    parser.add_argument("--data", type=Path, default=os.environ.get("AAM_REAL_DATA"), help="by default, AAM_REAL_DATA")
    parser.add_argument("--score", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.score:
        print(json.dumps(score(args.score[0], Path(args.score[1]), int(args.score[2]))))
        return
    if not (args.peers and args.data):
        parser.error("name the peer's Python and the folder of real data")
    ratios = []
    for folder in sorted(path.parent for path in args.data.glob("stills/*/protocol.json")):
        for labels in protocol.settings(folder)["sizes"]:
            error, spent = scored_by(sys.executable, "aamcore-classic", folder, labels)
            peer_error, peer_spent = scored_by(args.peers, "menpofit-holistic", folder, labels)
            ratios.append((error / peer_error, peer_spent / spent))
            print(
                f"{folder.name:7}{labels:4} labels  error {error:.2f} (peer {peer_error:.2f})  "
                f"{spent:.1f} ms (peer {peer_spent:.1f}, {ratios[-1][1]:.1f} times)",
                flush=True,
            )
    error, speed = map(geometric_mean, zip(*ratios, strict=True))
    print(f"geometric means: {error:.2f} of the peer's error, {speed:.1f} times its speed")


if __name__ == "__main__":
    main()
