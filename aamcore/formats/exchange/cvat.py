"""CVAT's XML 1.1: skeletons, points and lines, by image or, for a video, by track."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from aamcore.formats.exchange import cvat_writing
from aamcore.formats.exchange.drawings import Drawing, objects_from
from aamcore.formats.exchange.records import Annotation, Format, Keeps, Source, from_corner
from aamcore.formats.exchange.schemes import skeleton_from
from aamcore.formats.exchange.text import cvat_frame
from aamcore.formats.exchange.xml_file import size_of, xml_document
from aamcore.shapes import Origin, PointState, Scheme, Shape
from aamcore.support.arrays import Points
from aamcore.support.errors import FormatError

_DRAWN = ("points", "polyline", "polygon")
_SVG_ELEMENT = re.compile(r"<(line|circle)\b([^<>]*)>")
_SVG_ATTRIBUTE = re.compile(r'\bdata-([\w-]{1,20})="([^"]*)"')


def read(source: Source) -> Iterator[Annotation]:
    with xml_document(source.text, source.path, "CVAT") as root:
        schemes, tasks = _skeletons(root, source), root.findall("meta//task") or root.findall("meta")
        videos = {task.findtext("id"): task.findtext("source") or root.findtext("meta/source") for task in tasks}
        for image in root.findall("image"):
            name, video = image.attrib["name"], videos.get(image.get("task_id"), next(iter(videos.values()), None))
            frame = cvat_frame(name)
            for found in _objects([(shape, shape) for shape in image], schemes, source):
                yield replace(found, image=name if frame is None else video or name, frame=frame, size=size_of(image))
        if root.find("track") is not None:
            if len(videos) > 1:
                raise FormatError(source.path, "numbers the frames of several videos in one run. Export each task.")
            yield from _tracks(root, next(iter(videos.values()), None), schemes, source)


def _tracks(root: Element, video: str | None, schemes: dict[str, Scheme], source: Source) -> Iterator[Annotation]:
    size = root.find("meta//original_size")
    width, height = (0 if size is None else int(size.findtext(side, "0")) for side in ("width", "height"))
    by_frame = defaultdict[int, list[tuple[Element, Element]]](list)
    for track in root.findall("track"):
        for shape in track:
            if "frame" in shape.attrib and shape.get("outside") != "1":
                by_frame[int(shape.attrib["frame"])].append((track, shape))
    for frame, shapes in sorted(by_frame.items()):
        for found in _objects(shapes, schemes, source) if frame >= 0 else ():
            yield replace(found, image=video, frame=frame, size=(width, height) if width and height else None)


def _objects(shapes: list[tuple[Element, Element]], schemes: dict[str, Scheme], source: Source) -> Iterator[Annotation]:
    """Of one image. Each shape comes with its owner, which is its track or else itself."""
    drawings, boxes, by_machine = [], [], set()
    has_points = any(shape.tag in ("points", "skeleton") for _, shape in shapes)
    for owner, shape in shapes:
        label, group = owner.get("label", ""), owner.get("group_id", "").lstrip("0")
        # Between a track's keyframes, CVAT has only interpolated.
        is_guess = owner.get("source") == "auto" or {part.get("keyframe") for part in shape.iter()} - {None} == {"0"}
        if shape.tag == "skeleton":
            found = _skeleton(shape, schemes.get(label), source)
            name = shape.findtext(f"attribute[@name='{cvat_writing.TRACK}']", owner.get("id", ""))
            if found.present.any():
                yield _annotation(found, is_guess, name, label)
        elif shape.tag in _DRAWN and not (shape.tag == "polygon" and has_points):
            state = PointState.OCCLUDED if shape.get("occluded") == "1" else PointState.PLACED
            drawings.append(Drawing(label, _points(shape), group, shape.tag != "points", shape.tag == "polygon", state))
            by_machine |= {group} if is_guess else set()
        else:
            source.remark(f"Shapes of the type {shape.tag[:20]} are left out.")
            if shape.tag == "box":
                boxes.append(
                    np.array([shape.attrib[side] for side in ("xtl", "ytl", "xbr", "ybr")], float).reshape(2, 2)
                )
    for group, found in objects_from(drawings, boxes, source.path):
        yield _annotation(found, group in by_machine, group, "")


def _annotation(shape: Shape, is_guess: bool, name: str, label: str) -> Annotation:
    shape = replace(shape, origin=Origin.PROPOSAL) if is_guess else shape
    return Annotation(shape, name=name, category=label, to_pixels=from_corner)


def _points(shape: Element) -> Points:
    pairs = [pair.split(",") for pair in shape.attrib["points"].split(";")]
    return np.array(pairs, float).reshape(len(pairs), 2)


def _skeleton(skeleton: Element, scheme: Scheme | None, source: Source) -> Shape:
    parts = {part.attrib["label"]: part for part in skeleton.findall("points")}
    names = [landmark.name for landmark in scheme.landmarks] if scheme else []
    if scheme is None or not parts.keys() <= set(names):
        scheme = skeleton_from(names := list(parts), source.path, ())
    points, states = np.full((scheme.size, 2), np.nan), np.zeros(scheme.size)
    for place, name in enumerate(names):
        if (part := parts.get(name)) is not None and part.get("outside") != "1" and part.get("points"):
            points[place], states[place] = _points(part)[0], PointState.OCCLUDED * (part.get("occluded") == "1")
    return Shape(points, scheme, states)


def _skeletons(root: Element, source: Source) -> dict[str, Scheme]:
    """By label. A skeleton's points are labels with it as their parent, and its edges are lines of a drawing."""
    labels, parts, schemes = root.findall("meta//label"), defaultdict[str, list[str]](list), {}
    for label in labels:
        parts[label.findtext("parent", "")].append(label.findtext("name", ""))
    for label in labels:
        if (name := label.findtext("name", "")) and (names := parts.get(name)) and name not in schemes:
            drawn = [dict(_SVG_ATTRIBUTE.findall(text)) for _, text in _SVG_ELEMENT.findall(label.findtext("svg", ""))]
            places = {each: place for place, each in enumerate(names)}
            nodes = [node for node in drawn if "node-id" in node]
            place_of = {node["node-id"]: places.get(node.get("label-name", ""), at) for at, node in enumerate(nodes)}
            edges = [[place_of.get(line.get(f"node-{end}", ""), -1) for end in ("from", "to")] for line in drawn]
            schemes[name] = skeleton_from(names, source.path, edges)
    return schemes


FORMAT = Format(
    "cvat",
    "CVAT XML",
    cvat_writing.write,
    read,
    (".xml",),
    r"<annotations[\s>]",
    Keeps.NAMES | Keeps.EDGES | Keeps.TRACKS,
    one_layout=True,
)
