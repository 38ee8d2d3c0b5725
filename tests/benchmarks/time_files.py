"""Opening, seeking, decoding, and each import and export."""

import os
import shutil
import subprocess
import sys
from functools import partial

import av
import cv2
import numpy as np

import aamcore
from aamcore import formats, media
from aamcore.shapes import face_68
from tests.aamcore.media.makers import save, write_clip, write_dicom
from tests.benchmarks.timing import Timing, seconds

RANDOM = np.random.default_rng(0)


def texture(width, height):
    """Detail at several scales, so that it costs a codec about as much as a photograph does."""
    layers = (RANDOM.integers(80, size=(height // grain, width // grain, 3), dtype=np.uint8) for grain in (4, 16, 64))
    return sum(cv2.resize(layer, (width, height), interpolation=cv2.INTER_CUBIC) for layer in layers)


def long_video(path, width, height, keyframe_interval, count):
    """One group of pictures, encoded once and repeated."""
    scene = texture(width + 64, height + 64)
    shifts = (32 + 30 * np.sin(np.arange(keyframe_interval) / 9)).astype(int)
    images = (np.ascontiguousarray(scene[shift : shift + height, shift // 2 : shift // 2 + width]) for shift in shifts)
    group = write_clip(path.with_stem("group"), images, options={"preset": "superfast", "g": "999", "crf": "26"})
    with av.open(group) as source, av.open(path, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        packets = [(bytes(p), p.pts, p.dts, p.duration, p.is_keyframe, p.time_base) for p in source.demux() if p.size]
        for repeat in range(count // keyframe_interval):
            for content, pts, dts, duration, is_key, time_base in packets:
                packet, shift = av.Packet(content), repeat * keyframe_interval * duration
                packet.stream, packet.time_base, packet.is_keyframe = stream, time_base, is_key
                packet.pts, packet.dts, packet.duration = pts + shift, dts + shift, duration
                target.mux(packet)
    return path


def linked_folder(folder, source, count):
    folder.mkdir()
    for number in range(count):
        os.link(source, folder / f"image{number}{source.suffix}")
    return folder


def time_video(path, name):
    yield Timing("Open a video", "API", name, seconds(partial(media.open_frames, path), 3), 1)
    with media.open_frames(path) as frames:
        places = iter(RANDOM.integers(len(frames), size=20).tolist())
        yield Timing(
            "Jump to a frame, 90th percentile", "API", name, seconds(lambda: frames[next(places)], 20, 90), 0.1
        )
        for feature, step in ("Step forwards", 1), ("Step backwards", -1):
            frames.close()
            lap = (
                seconds(lambda step=step: [frames[index].size for index in range(1000, 1000 + 120 * step, step)]) / 120
            )
            yield Timing(f"{feature}, mean", "API", name, lap, 0.016)
        lap = seconds(lambda: sum(1 for _ in frames.stream(range(300), grey=True))) / 300
        yield Timing("Stream grey frames, each", "API", name, lap, 0.004)


def time_interchange(scratch, count):
    folder = linked_folder(scratch / f"set{count}", save(scratch / "still.jpg", texture(640, 480)), count)
    shape, name = face_68(), f"{count:,} labels of 68 points"
    for path in list(folder.iterdir()):
        points = shape.points / np.abs(shape.points).max() * 100 + RANDOM.normal(200, 2, (68, 2))
        formats.write_shape(path.with_suffix(".asf"), shape.with_points(points), path.name, (640, 480), durable=False)
    bare = linked_folder(scratch / f"bare{count}", scratch / "still.jpg", count)
    budget = 0.5 + count / 500
    with aamcore.LabelSet.open(folder) as labels, aamcore.LabelSet.open(bare) as empty:
        labels.keyframes()
        for format in ("pts", "tps", "dlib", "coco", "dlc", "ljson", "csv", "mask"):
            out = scratch / "out"
            yield Timing(
                f"Export {format}",
                "API",
                name,
                seconds(partial(aamcore.export_labels, labels, out, format, images=False)),
                budget,
            )
            if format != "mask":
                lap = seconds(lambda out=out: aamcore.labelset.plan_import(empty, formats.read_annotations(out)))
                yield Timing(f"Read and match {format}", "API", name, lap, budget)
            shutil.rmtree(out)
    for feature, *words in (
        ("Export coco with images", "export", folder, out, "--format", "coco"),
        ("Import coco", "import", out, bare),
    ):
        command = [sys.executable, "-m", "aamc", *words]
        yield Timing(
            feature,
            "aamc",
            name,
            seconds(partial(subprocess.run, command, check=True, capture_output=True)),
            2 * budget,
        )
    shutil.rmtree(out)


def measure(scratch, real_data):
    small = save(scratch / "small.jpg", texture(640, 480))
    scan = write_dicom(scratch / "scan.dcm", texture(2560, 2048)[..., 0].astype(np.uint16) * 16)
    large = save(scratch / "large.jpg", texture(6000, 4000))
    for path, name, budget in (
        (small, "640×480 JPEG", 0.016),
        (scan, "5-megapixel DICOM", 0.1),
        (large, "24-megapixel JPEG", 0.5),
    ):
        yield Timing("Read an image", "API", name, seconds(partial(media.read_image, path), 3), budget)
    for source, count in (small, 100), (small, 10_000), (scan, 10_000):
        folder = linked_folder(scratch / f"{source.stem}-{count}", source, count)
        yield Timing(
            "Open a folder",
            "API",
            f"{count:,} {source.suffix} files",
            seconds(partial(media.open_frames, folder), 3),
            1,
        )
    yield from time_video(
        long_video(scratch / "long.mp4", 640, 480, 250, 50_000), "50,000 frames of 640×480, keyframes 250 apart"
    )
    yield from time_video(
        long_video(scratch / "phone.mp4", 1920, 1080, 30, 3000), "3,000 frames of 1920×1080, keyframes 30 apart"
    )
    for count in 20, 2000:
        yield from time_interchange(scratch, count)
