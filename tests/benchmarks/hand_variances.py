"""Print the variance of the first seven shape modes of the hands, beside the AAM-API's own figures."""

import argparse
import os
from pathlib import Path

import numpy as np

import aamcore
from aamcore.model import AppearanceSettings

PUBLISHED = {
    True: (66.28, 17.56, 7.85, 2.33, 1.92, 1.26, 0.65),
    False: (65.79, 17.51, 7.95, 2.37, 1.95, 1.42, 0.73),
}
"""Stegmann and Gomez's model reports (2002), with and without projection into the tangent space."""


def variances(data, tangent):
    with aamcore.LabelSet.open(data / "stills" / "hands", read_only=True) as labels:
        settings = aamcore.Settings(appearance=AppearanceSettings(tangent=tangent))
        return aamcore.train(labels.examples(), settings=settings, finder=False).appearance.pca("shape").percent[:7]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("AAM_REAL_DATA"), help="by default, AAM_REAL_DATA")
    data = parser.parse_args().data or parser.error("name the folder of real data")
    gaps = []
    for tangent, published in PUBLISHED.items():
        ours = variances(data, tangent)
        for source, values in (("here", ours), ("Stegmann", published)):
            print(f"{'tangent space' if tangent else 'without':15}{source:9}", *(f"{value:6.2f}" for value in values))
        gaps.append(np.abs(ours - published).max())
    print(f"largest difference {max(gaps):.4f}")


if __name__ == "__main__":
    main()
