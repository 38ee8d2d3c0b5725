"""SLEAP's `.slp`: HDF5 tables of frames, instances and points, with the skeleton, videos and tracks as JSON.

sleap-io would bring pandas, pynwb, Skia and a second FFmpeg, and it opens the videos that a file names.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aamcore.formats.exchange import hdf5, records
from aamcore.formats.exchange.records import WRITER, Annotation, Export, Format, Keeps, Source, scored
from aamcore.formats.exchange.schemes import OWN_SCHEME, own_fields, point_names, skeleton_from, with_own_fields
from aamcore.media import VIDEO_SUFFIXES, Frames, suffix_of
from aamcore.shapes import PointState, Scheme, Shape
from aamcore.support.arrays import Array

_KIND = "a SLEAP file"
_BODY, _SYMMETRY = 1, 2
_POINT = [("x", "<f8"), ("y", "<f8"), ("visible", "?"), ("complete", "?")]
_FRAME = [("frame_id", "<u8"), ("video", "<u4"), ("frame_idx", "<u8")]
_FRAME += [("instance_id_start", "<u8"), ("instance_id_end", "<u8")]
_INSTANCE = [("instance_id", "<i8"), ("instance_type", "u1"), ("frame_id", "<u8"), ("skeleton", "<u4")]
_INSTANCE += [("track", "<i4"), ("from_predicted", "<i8"), ("score", "<f4")]
_INSTANCE += [("point_id_start", "<u8"), ("point_id_end", "<u8"), ("tracking_score", "<f4")]


class _Contents(NamedTuple):
    metadata: dict[str, Any]
    version: float
    videos: list[str | list[str]]
    tracks: list[str]
    frames: Array
    instances: Array
    points: tuple[Array, Array]
    """Of people, and predicted."""


def read(source: Source) -> Iterator[Annotation]:
    metadata, version, videos, tracks, frames, instances, points = hdf5.extracted(source, _KIND, _contents)
    with hdf5.faults_of(source.path, _KIND):
        provenance = metadata.get("provenance") or {}
        schemes = [
            with_own_fields(_scheme(graph, metadata["nodes"], source.path), provenance.get(OWN_SCHEME))
            for graph in metadata["skeletons"]
        ]
        tracks = [f"{name} ({at})" if name in tracks[:at] else name for at, name in enumerate(tracks)]
        source.findings.tracks.update(dict.fromkeys(tracks))
        corner = 0.5 * (version < 1.1)  # from which early versions measured
        # In SLEAP a hidden point lies wherever it was last, so only our own are taken to be where they say.
        hidden = PointState.OCCLUDED if provenance.get("writer") == WRITER else PointState.MISSING
        spans = frames["instance_id_end"].astype(float) - frames["instance_id_start"]
        if spans.clip(0).sum() > len(instances):
            raise ValueError("its frames share instances")
        allowance = sum(map(len, points))
        for frame in frames:
            video, number = videos[int(frame["video"])], int(frame["frame_idx"])
            image = video[number] if isinstance(video, list) else video
            for instance in _current(instances[int(frame["instance_id_start"]) : int(frame["instance_id_end"])]):
                is_prediction = bool(instance["instance_type"])
                rows = points[is_prediction][int(instance["point_id_start"]) : int(instance["point_id_end"])]
                if (allowance := allowance - len(rows)) < 0:
                    raise ValueError("its instances share points")
                states = np.where(rows["visible"], PointState.PLACED, hidden)
                shape = Shape(np.column_stack([rows["x"], rows["y"]]) - corner, schemes[instance["skeleton"]], states)
                if is_prediction:
                    shape = scored(shape, rows["score"].astype(float), np.nan_to_num(instance["score"]))
                track = tracks[instance["track"]] if instance["track"] >= 0 else ""
                if shape.present.any():
                    yield Annotation(shape, image, None if isinstance(video, list) else number, track)


def write(export: Export) -> None:
    import h5py

    videos, places = _videos(export)
    frames, instances, points = list[Any](), list[Any](), (list[Any](), list[Any]())
    for entries in export.by_frame():
        frames.append((len(frames), *places[entries[0].index], len(instances), len(instances) + len(entries)))
        for entry in entries:
            shape, rows = entry.shape, points[entry.is_proposal]
            track = export.tracks.index(entry.track) if entry.track else -1
            score = (shape.confidence or 0) if entry.is_proposal else np.nan
            span = len(rows), len(rows) + shape.scheme.size
            instances.append((len(instances), entry.is_proposal, len(frames) - 1, 0, track, -1, score, *span, 0))
            columns = *entry.known_points.T, shape.placed, shape.placed & (not entry.is_proposal), entry.scores
            rows += zip(*(column.tolist() for column in columns[: 4 + entry.is_proposal]), strict=True)
    with h5py.File(export.path("labels.slp"), "w") as file:
        file.create_group("metadata").attrs.update(format_id=1.2, json=_json(_metadata(export.scheme)))
        file["videos_json"] = np.array([_json(video) for video in videos])
        file["tracks_json"] = np.array([_json([0, name]) for name in export.tracks])
        file["suggestions_json"] = np.empty(0)
        file["frames"], file["instances"] = np.array(frames, _FRAME), np.array(instances, _INSTANCE)
        file["points"], file["pred_points"] = (
            np.array(points[0], _POINT),
            np.array(points[1], [*_POINT, ("score", "<f8")]),
        )


def _contents(file: Any) -> _Contents:
    if "video_crops" in file:
        raise ValueError("it labels crops of its videos, so its points are not the videos' pixels.")
    attributes = hdf5.member(file, "metadata").attrs
    return _Contents(
        json.loads(hdf5.text(attributes["json"])),
        float(attributes.get("format_id", 1)),
        [_video(file, json.loads(video)) for video in hdf5.array(file, "videos_json")],
        [str(json.loads(track)[1]) for track in hdf5.array(file, "tracks_json")],
        hdf5.array(file, "frames"),
        hdf5.array(file, "instances"),
        (hdf5.array(file, "points"), hdf5.array(file, "pred_points")),
    )


def _current(instances: Array) -> Array:
    """A frame's instances, less the predictions that a person's instances have taken the place of."""
    is_prediction = instances["instance_type"] > 0
    by_hand, tracks = instances[~is_prediction], instances["track"]
    replaced = np.isin(instances["instance_id"], by_hand["from_predicted"])
    replaced |= np.where(tracks >= 0, np.isin(tracks, by_hand["track"]), len(by_hand) >= is_prediction.sum())
    return np.concatenate([by_hand, instances[is_prediction & ~replaced]])


def _video(file: Any, video: dict[str, Any]) -> str | list[str]:
    """The name of a video, or the names of a run of images. Of frames that are embedded, those of their source."""
    backend = video["backend"]
    names = backend.get("filenames") or backend.get("filename") or video["filename"]
    if names == ".":
        origin = hdf5.member(file, f"{backend['dataset'].removesuffix('/video')}/source_video")
        described = origin.attrs["json"] if "json" in origin.attrs else hdf5.array(origin, "json")
        return _video(file, json.loads(hdf5.text(described)))
    return list(map(str, names)) if isinstance(names, list) else str(names)


def _scheme(graph: dict[str, Any], nodes: list[Any], path: Path) -> Scheme:
    graph = graph.get("nx_graph", graph)
    places = {node["id"]: place for place, node in enumerate(graph["nodes"])}
    kinds, links = [], defaultdict(list)
    for link in graph["links"]:  # jsonpickle spells out each kind of edge once, and then counts back to it
        if "py/reduce" in link["type"]:
            kinds.append(kind := link["type"]["py/reduce"][1]["py/tuple"][0])
        else:
            kind = dict(enumerate(kinds, 1)).get(link["type"]["py/id"], link["type"]["py/id"])
        links[kind].append((link.get("edge_insert_idx", 0), places[link["source"]], places[link["target"]]))
    edges, pairs = ([ends for _, *ends in sorted(links[kind])] for kind in (_BODY, _SYMMETRY))
    return skeleton_from([str(nodes[node]["name"]) for node in places], path, edges, pairs)


def _picture_name(frames: Frames, index: int) -> str:
    """SLEAP reads videos itself."""
    return "" if suffix_of(frames.host_name(index)) in VIDEO_SUFFIXES else records.picture_name(frames, index)


def _videos(export: Export) -> tuple[list[dict[str, Any]], dict[int, tuple[int, int]]]:
    """SLEAP's videos, and each frame's (video, number). Images of one size make one. Its paths are absolute."""
    frames, places = export.frames, {}
    videos: dict[object, tuple[int, dict[str, Any]]] = {}
    for index, image in {entry.index: entry.image for entry in export.entries}.items():
        is_video, (width, height) = not _picture_name(frames, index), frames.size(index)
        path = str(export.destination / image if export.with_images and not is_video else frames.host(index))
        is_whole_file = is_video or (not export.with_images and frames.frame_number(index) is not None)
        fields = {"dataset": "", "input_format": "", "bgr": True} if is_whole_file else {"filenames": []}
        fields |= {} if is_whole_file else {"height_": height, "width_": width}
        key = path if is_whole_file else (width, height)
        video, backend = videos.setdefault(key, (len(videos), {"filename": path, **fields}))
        places[index] = video, frames.frame_number(index) or 0 if is_whole_file else len(backend["filenames"])
        backend.get("filenames", []).append(path)
    return [{"filename": backend["filename"], "backend": backend} for _, backend in videos.values()], places


def _metadata(scheme: Scheme) -> dict[str, Any]:
    links, kinds = list[dict[str, Any]](), list[int]()
    symmetries = [ends for one, other in scheme.mirror_pairs for ends in ((one, other), (other, one))]
    for kind, pairs in (_BODY, scheme.lines.tolist()), (_SYMMETRY, symmetries):
        for place, (one, other) in enumerate(pairs):
            kinds += [kind] * (not place)
            spelled = {"py/reduce": [{"py/type": "sleap.skeleton.EdgeType"}, {"py/tuple": [kind]}]}
            link = {"key": 0, "source": one, "target": other, "type": {"py/id": len(kinds)} if place else spelled}
            links.append(link | ({"edge_insert_idx": place} if kind == _BODY else {}))
    graph = {"name": "Skeleton-0", "num_edges_inserted": len(scheme.lines)}
    nodes = [{"id": index} for index in range(scheme.size)]
    return {
        "version": "2.0.0",
        "skeletons": [{"directed": True, "graph": graph, "links": links, "multigraph": True, "nodes": nodes}],
        "nodes": [{"name": name, "weight": 1.0} for name in point_names(scheme)],
        **{"videos": [], "tracks": [], "suggestions": [], "negative_anchors": {}},
        "provenance": {"writer": WRITER, **({OWN_SCHEME: own_fields(scheme)} if len(scheme.segments) else {})},
    }


def _json(value: object) -> np.bytes_:
    return np.bytes_(json.dumps(value, separators=(",", ":")))


FORMAT = Format(
    "sleap", "SLEAP (.slp)", write, read, (".slp",), "", Keeps.ALL, picture_name=_picture_name, one_layout=True
)
