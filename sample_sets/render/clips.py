"""Clips of one person: speech, blinks and head movement over time."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from aamcore.support.arrays import Floats
from sample_sets.render.fields import bump, ramp
from sample_sets.render.person import Expression
from sample_sets.render.studio import Picture, Pose, Studio

FPS = 25

# Opening, pucker and spread of the lips.
_VOWELS = np.array([(0.9, 0, 0.05), (0.55, 0, 0.3), (0.3, 0, 0.45), (0.65, 0.7, 0), (0.28, 1, 0), (0.42, 0.15, 0)])
_CONSONANTS = np.array([(0, 0.1, 0), (0.08, 0, 0.1), (0.16, 0, 0.2), (0.18, 0.5, 0)])
_WORDS = 9
"""Speech repeats a few words, so that there is an order in it to learn."""
_HAND_SECONDS = 0.8
"""From the moment at which the hand starts to rise until it is before the mouth."""


def talking_clip(
    person: int, frames: int = 250, *, seed: int = 0, size: tuple[int, int] = (480, 360), hand_at: int | None = None
) -> Iterator[Picture]:
    """A person who talks, blinks and turns by up to 35°. A hand covers the lower face around the frame `hand_at`."""
    times = np.arange(frames) / FPS

    def numbers(purpose: str) -> Generator:
        return np.random.default_rng([person, seed, *purpose.encode()])

    def wander(purpose: str, reach: float, seconds: float) -> Floats:
        return reach * _wander(numbers(purpose), times, seconds)

    opening, pucker, spread = _speech(numbers("speech"), times).T
    smile = (0.3 + wander("smile", 0.4, 1.8)) * (1 - pucker) + spread
    brows, gaze, blink = wander("brows", 0.8, 0.9), wander("gaze", 0.35, 0.7), _blinks(numbers("blinks"), times)
    angle, roll = wander("angle", 35, 1.7), wander("roll", 6, 1.4)
    pitch = wander("pitch", 5, 0.9) + 1.5 * opening
    right, down, zoom = wander("right", 26, 2.1), wander("down", 7, 1.6), 0.98 + wander("zoom", 0.06, 2.6)
    studio = Studio(person, seed, size)
    for at in range(frames):
        mood = opening[at], smile[at], pucker[at], brows[at], blink[at], gaze[at] - angle[at] / 45
        pose = Pose(
            angle=float(angle[at]),
            pitch=float(pitch[at]),
            roll=float(roll[at]),
            shift=(float(right[at]), float(down[at])),
            zoom=float(zoom[at]),
            expression=Expression(*map(float, mood)),
            hand=None if hand_at is None else _hand((at - hand_at) / FPS / _HAND_SECONDS, float(angle[at])),
        )
        yield studio.shoot(pose)


def turn_clip(person: int, frames: int = 91, *, seed: int = 0, size: tuple[int, int] = (288, 288)) -> Iterator[Picture]:
    """A person who turns at an even pace from -90° to 90°."""
    studio = Studio(person, seed, size)
    for angle in np.linspace(-90, 90, frames).tolist():
        sway = float(np.sin(angle / 40))
        yield studio.shoot(Pose(angle, 2 * sway, -1.5 * sway, expression=Expression(smile=0.2 + 0.15 * sway)))


def _wander(random: Generator, times: Floats, seconds: float) -> Floats:
    """A smooth path from 0 that swings to either side within ±1, about once in `seconds`."""
    count = int(2 * len(times) / FPS / seconds) + 3
    pace, reach = random.random((count, 2)).T
    stops = (0.25 + 0.75 * reach) * (-1) ** np.arange(count)
    return np.asarray(PchipInterpolator(np.r_[0, np.cumsum(seconds * (0.6 + 0.8 * pace))], np.r_[0, stops])(times))


def _speech(random: Generator, times: Floats) -> Floats:
    """(frames, 3): the lips, through syllables of a consonant and a vowel, with pauses between phrases."""
    words = [
        [(random.choice(_CONSONANTS), random.choice(_VOWELS)) for _ in range(random.integers(1, 4))]
        for _ in range(_WORDS)
    ]
    rest = np.zeros(3)
    moments, lips = [0.0, 0.2], [rest, rest]
    while moments[-1] < len(times) / FPS + 1:
        for word in random.integers(_WORDS, size=random.integers(2, 6)):
            for consonant, vowel in words[word]:
                moments += (moments[-1] + np.cumsum(random.uniform(0.1, 0.17, 2))).tolist()
                lips += [consonant, vowel * random.uniform(0.7, 1.05)]
        moments += [moments[-1] + 0.2, moments[-1] + random.uniform(0.4, 0.8)]
        lips += [rest, rest]
    return np.asarray(PchipInterpolator(moments, lips)(times))


def _blinks(random: Generator, times: Floats) -> Floats:
    moments = np.cumsum(random.uniform(1.2, 3.6, len(times) // FPS + 2))
    last = moments[(np.searchsorted(moments, times + 0.3) - 1).clip(0)]
    return bump(times - last, np.where(times < last, 0.06, 0.11))


def _hand(phase: float, angle: float) -> tuple[float, float] | None:
    """Where the hand is as it rises from below the picture (phase -1), lingers, and sinks again (phase 1)."""
    if abs(phase) >= 1:
        return None
    away = float(ramp(np.array(abs(phase)), 0.1, 1))
    return 1.3 * angle + 22 + 110 * away - 14 * phase, 88 + 240 * away
