"""Finding each annotation's frame, and its points in that frame's pixels."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from aamcore.formats import Annotation, FrameMatcher, Quirk, UnknownImage, Unmatched
from aamcore.labelset.exchange.left_out import LeftOut
from aamcore.labelset.exchange.options import ImportOptions, NameLists
from aamcore.media import Frames, natural_key
from aamcore.shapes import Shape
from aamcore.support.arrays import Mask, Points
from aamcore.support.errors import FileError
from aamcore.support.progress import Progress

NOT_PIXELS = "the coordinates do not look like pixels of the image: they may be fractions, aligned shapes or lengths"

_PLACEHOLDERS = (-1, -9, -99, -999, -9999, -99999, 999, 9999, 99999)
"""As both x and y of a point outside the image, these say that it is missing."""
_CORNER = 0.05
"""No set of objects lies wholly within this share of the image from the origin, but lengths in mm do."""


@dataclass(frozen=True)
class Placed:
    annotation: Annotation
    index: int
    shape: Shape
    """In the frame's pixels."""


class Placer:
    """`left_out` and `remarks` are added to."""

    def __init__(self, frames: Frames, options: ImportOptions, left_out: LeftOut, remarks: dict[str, None]) -> None:
        self._frames, self._options, self._left_out, self._remarks = frames, options, left_out, remarks
        self._matcher, self._unknown = FrameMatcher(frames, options.renames), dict[str, None]()
        self._matched = set[str]()

    @property
    def unmatched(self) -> NameLists:
        hosts = dict.fromkeys(map(self._frames.host_name, range(len(self._frames)))) if self._unknown else {}
        return NameLists(sorted(self._unknown, key=natural_key), [host for host in hosts if host not in self._matched])

    def place(self, found: list[Annotation], are_exact: bool, progress: Progress) -> list[Placed]:
        """`are_exact` says that the format leaves no doubt about units or missing points."""
        placed, corners, outside = [], [], []
        for index, annotation in progress.over(self._on_frames(self._counted_from_zero(found)), "Matching"):
            try:
                size = self._size(annotation, index)
                shape = annotation.shape_on(size) if are_exact else self._in_pixels(annotation, index, size)
                if not shape.present.any():
                    raise Unmatched("no point has a position")
            except Unmatched as cause:
                self._left_out[str(cause)].append(self._frames.name(index))
                continue
            placed.append(Placed(annotation, index, shape))
            if len(points := shape.points[shape.present]) > 2 and not shape.origin.is_machine_output:
                from_origin = np.minimum(np.abs(points), np.abs(points - (0, size[1])))  # TPS's is at the bottom
                corners.append((from_origin < _CORNER * max(size)).all())
                outside.append(_outside(points, size).mean())
        if corners and (all(corners) or np.mean(outside) > 0.5) and not (are_exact or self._options.as_pixels):
            self._left_out[NOT_PIXELS] += [self._frames.name(each.index) for each in placed]
            return []
        return placed

    def _counted_from_zero(self, found: list[Annotation]) -> list[Annotation]:
        numbers = defaultdict[str | None, dict[int, Annotation]](dict)
        for annotation in found:
            if Quirk.FIRST_FRAME_UNKNOWN in annotation.quirks and annotation.frame is not None:
                numbers[annotation.image][annotation.frame] = annotation
        if not numbers or any(0 in frames for frames in numbers.values()) or self._options.first_frame == 0:
            return found
        from_one = self._options.first_frame == 1
        for frames in numbers.values():
            with suppress(Unmatched):
                from_one = from_one or self._matcher.find(replace(frames[max(frames)], frame=0)).length == max(frames)
        self._remarks[f"The table does not say how it counts frames. Its first was taken to be {from_one:d}."] = None
        return [
            replace(each, frame=each.frame - 1)
            if from_one and each.frame and Quirk.FIRST_FRAME_UNKNOWN in each.quirks
            else each
            for each in found
        ]

    def _on_frames(self, found: list[Annotation]) -> list[tuple[int, Annotation]]:
        """Where different names lead to one frame, only the closest is believed."""
        by_name, claims = defaultdict(list), defaultdict(list)
        for annotation in found:
            by_name[annotation.image or "", annotation.frame].append(annotation)
        for (image, frame), objects in by_name.items():
            name = image if frame is None else f"{image}:{frame:04d}"
            try:
                match = self._matcher.find(objects[0])
            except Unmatched as cause:
                self._left_out[str(cause)].append(name)
                if isinstance(cause, UnknownImage):
                    self._unknown[self._matcher.name_to_map(objects[0])] = None
                continue
            objects = [replace(each, name=each.name or match.track) for each in objects] if match.track else objects
            # A video's predictions name it otherwise than its extracted pictures do.
            is_guess = all(each.shape.origin.is_machine_output for each in objects)
            claims[match.index, match.track, is_guess].append((match.closeness, name, objects))
            self._matched.add(self._frames.host_name(match.index))
        believed = []
        for (index, _, _), rivals in sorted(claims.items()):
            rivals.sort(key=lambda rival: rival[0], reverse=True)
            if len(rivals) == 1 or rivals[0][0] > rivals[1][0]:
                believed += [(index, annotation) for annotation in rivals.pop(0)[2]]
            for _, name, _ in rivals:
                self._left_out["another name in the import leads to the same image"].append(name)
        return believed

    def _size(self, annotation: Annotation, index: int) -> tuple[int, int]:
        try:
            size = self._frames.size(index)
        except FileError as error:
            raise Unmatched("the image cannot be read") from error
        if annotation.size not in (None, size):
            raise Unmatched("made on an image of another size, or turned another way")
        return size

    def _in_pixels(self, annotation: Annotation, index: int, size: tuple[int, int]) -> Shape:
        given, shape = annotation.shape.points, annotation.shape_on(size)
        if self._options.as_pixels:
            return shape
        if (alike := given[:, 0] == given[:, 1]).any():
            is_missing = alike & np.isin(given[:, 0], _PLACEHOLDERS) & _outside(shape.points, size)
            if Quirk.ZERO_IS_MISSING in annotation.quirks and len(given) > 2:
                is_missing |= alike & (given[:, 0] == 0)
            if is_missing.any():
                shape = replace(shape, points=np.where(is_missing[:, None], np.nan, shape.points))
                self._remarks[f"Points at {given[is_missing][0, 0]:g} in both x and y are taken to be missing."] = None
        if Quirk.IMAGEJ_UNITS in annotation.quirks and shape.present.any():
            shape = self._uncalibrated(shape, index, size)
        points = shape.points[shape.present]
        if len(points) > 1 and (points == points[0]).all():
            raise Unmatched("all the points are in one place, as in a specimen that is still to be done")
        near_origin = np.minimum(np.abs(points), np.abs(points - (0, size[1] - 1))) < 2
        if len(points) and near_origin.all() and (np.abs(points) % 1 > 0).any() and min(size) > 8:
            raise Unmatched(NOT_PIXELS)
        return shape

    def _uncalibrated(self, shape: Shape, index: int, size: tuple[int, int]) -> Shape:
        """People often remove the scale before they measure, and the points are then pixels already."""
        scale = self._frames.imagej_scale(index)
        if scale in (None, (1, 1)) or _outside(shape.points / scale, size).any():
            return shape
        self._remarks["The coordinates were taken to be in the unit of the image's calibration, and converted."] = None
        return shape.with_points(shape.points / scale)


def _outside(points: Points, size: tuple[int, int]) -> Mask:
    return np.asarray(((points < -0.75) | (points > size)).any(axis=1))
