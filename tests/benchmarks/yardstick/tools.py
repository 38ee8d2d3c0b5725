"""One adapter for each tool. Decoding a still is never timed; decoding a video is.

A tool for stills has `load`, `train` and `fit`, and `follow` if the other points respond
to a drag. A tool for clips has `propagate`.
"""

from __future__ import annotations

import av
import numpy as np
from PIL import Image
from protocol import Clip, Label, Points, diagonal, mean_shape, rough_start


class Aamcore:
    """This project, through its public API, with default settings."""

    def __init__(self, **options) -> None:
        import aamcore

        self.api, self.options = aamcore, options

    def load(self, label: Label):
        return self.api.read_image(label.host)

    def train(self, images: list, labels: list[Label]):
        shapes = [self.api.read_shape(label.asf) for label in labels]
        return self.api.train(list(map(self.api.Example, images, shapes)), **self.options)

    def fit(self, model, image, start: Points | None) -> Points:
        return self.api.fit(model, image, start=start).points

    def follow(self, model, image, start: Points, pins: dict[int, Points]) -> Points:
        return self.api.fit(model, image, start=start, pins=pins).points

    def propagate(self, clip: Clip) -> dict[int, Points]:
        keyframes = {index: self.api.read_shape(label.asf) for index, label in clip.keys.items()}
        fits = self.api.propagate(self.api.open_frames(clip.video), keyframes)
        return {index: fit.points for index, fit in fits}


class Classic:
    """This project's classic search, on stills."""

    def __init__(self) -> None:
        from aamcore.fitting import ClassicSearch

        self.default, self.search = Aamcore(), ClassicSearch()
        self.load, self.train = self.default.load, self.default.train

    def fit(self, model, image, start: Points | None) -> Points:
        return self.follow(model, image, start, {})

    def follow(self, model, image, start: Points | None, pins: dict[int, Points]) -> Points:
        return self.default.api.fit(model, image, start=start, pins=pins, search=self.search).points


class Grey:
    def load(self, label: Label) -> np.ndarray:
        return np.asarray(Image.open(label.host).convert("L"))


class Menpofit(Grey):
    """An AAM with Wiberg inverse-compositional search: dense-SIFT patches, or holistic."""

    TWO_SCALES = {"diagonal": 150, "scales": (0.5, 1.0)}, [(15, 15), (23, 23)], [5, 20], [30, 150], [15, 5]
    THREE_SCALES = {"diagonal": 180, "scales": (0.25, 0.5, 1.0)}, (15, 15), [3, 10, 20], [20, 50, 150], [12, 10, 8]

    def __init__(self, patches: bool, levels: tuple = TWO_SCALES) -> None:
        import menpo.feature
        import menpofit.aam

        self.patches, self.menpo, self.aam = patches, menpo, menpofit.aam
        self.pyramid, self.patch, self.shape_modes, self.texture_modes, self.iterations = levels

    def crop(self, image: np.ndarray, points: Points):
        whole = self.menpo.image.Image(image[None] / 255.0)
        whole.landmarks["shape"] = self.menpo.shape.PointCloud(points[:, ::-1])
        return whole.crop_to_landmarks_proportion(0.3, minimum=False, return_transform=True)

    def train(self, images: list, labels: list[Label]):
        crops = [self.crop(image, label.points)[0] for image, label in zip(images, labels, strict=False)]
        common = {**self.pyramid, "max_shape_components": 20, "max_appearance_components": 150}
        if self.patches:
            features = self.menpo.feature.fast_dsift
            model = self.aam.PatchAAM(crops, holistic_features=features, patch_shape=self.patch, **common)
        else:
            model = self.aam.HolisticAAM(crops, **common)
        return self.aam.LucasKanadeAAMFitter(model, n_shape=self.shape_modes, n_appearance=self.texture_modes)

    def fit(self, model, image: np.ndarray, start: Points) -> Points:
        crop, back = self.crop(image, start)
        try:
            found = model.fit_from_shape(crop, crop.landmarks["shape"], max_iters=self.iterations).final_shape
        except (np.linalg.LinAlgError, ValueError):
            return start
        return back.apply(found).points[:, ::-1]

    def propagate(self, clip: Clip) -> dict[int, Points]:
        """Each scored frame is fitted on its own, from the keyframes' interpolation."""
        frames = decode(clip)
        model = self.train([frames[i] for i in clip.keys], list(clip.keys.values()))
        return {i: self.fit(model, frames[i], between(clip, i)) for i in clip.scored}


class Dlib(Grey):
    """An ensemble of regression trees, trained on boxes as rough as the test's."""

    def __init__(self) -> None:
        import dlib

        self.dlib = dlib

    def box(self, points: Points):
        return self.dlib.rectangle(*(round(v) for v in (*points.min(0), *points.max(0))))

    def train(self, images: list, labels: list[Label]):
        mean, rng, objects = mean_shape([label.points for label in labels]), np.random.default_rng(1), []
        for label in labels:
            parts = [self.dlib.point(round(x), round(y)) for x, y in label.points]
            boxes = [self.box(rough_start(mean, label.points, rng)) for _ in range(max(3, 120 // len(labels)))]
            objects.append([self.dlib.full_object_detection(box, parts) for box in boxes])
        options = self.dlib.shape_predictor_training_options()
        options.num_threads, options.oversampling_amount = 2, 7
        return self.dlib.train_shape_predictor(images, objects, options)

    def fit(self, model, image: np.ndarray, start: Points) -> Points:
        return np.array([(p.x, p.y) for p in model(image, self.box(start)).parts()], float)


class Interpolation:
    """Straight lines between keyframes, as general-purpose annotation tools draw them."""

    def propagate(self, clip: Clip) -> dict[int, Points]:
        return {i: between(clip, i) for i in clip.scored}


class OpticalFlow:
    """OpenCV's pyramidal Lucas-Kanade from the keyframe on each side, blended by distance."""

    def propagate(self, clip: Clip) -> dict[int, Points]:
        frames, keys = decode(clip), clip.keys
        forward = self.sweep(frames, keys, range(min(keys), len(frames)))
        backward = self.sweep(frames, keys, range(max(keys), -1, -1))
        found = {**forward, **backward}
        for a, b in zip(keys, list(keys)[1:], strict=False):
            found.update({i: forward[i] + (backward[i] - forward[i]) * (i - a) / (b - a) for i in range(a, b)})
        return found

    def sweep(self, frames: list[np.ndarray], keys: dict[int, Label], order: range) -> dict[int, Points]:
        import cv2

        window = 2 * round(diagonal(keys[order[0]].points) / 8) + 1
        found: dict[int, Points] = {}
        for i in order:
            if i in keys:
                found[i] = keys[i].points
                continue
            last = found[i - order.step].astype(np.float32)
            pair = frames[i - order.step], frames[i]
            found[i] = cv2.calcOpticalFlowPyrLK(*pair, last, None, winSize=(min(window, 41),) * 2)[0].astype(float)
        return found


def decode(clip: Clip) -> list[np.ndarray]:
    with av.open(str(clip.video)) as video:
        return [frame.to_ndarray(format="gray") for frame in video.decode(video=0)]


def between(clip: Clip, index: int) -> Points:
    columns = np.array([label.points.ravel() for label in clip.keys.values()]).T
    return np.array([np.interp(index, list(clip.keys), column) for column in columns]).reshape(-1, 2)


TOOLS = {
    "aamcore": Aamcore,
    "aamcore-aided": lambda: Aamcore(finder=False),
    "aamcore-classic": Classic,
    "menpofit-dsift": lambda: Menpofit(patches=True),
    "menpofit-dsift3": lambda: Menpofit(patches=True, levels=Menpofit.THREE_SCALES),
    "menpofit-holistic": lambda: Menpofit(patches=False),
    "dlib": Dlib,
    "interpolation": Interpolation,
    "optical-flow": OpticalFlow,
}
