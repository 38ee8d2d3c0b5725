"""Print how well view-based models estimate angles, track a turn and predict views, for people they have not seen."""

import argparse
import os
from pathlib import Path

import numpy as np

import aamcore
import sample_sets
from aamcore import views
from aamcore.geometry import Similarity, diagonal
from aamcore.tracking import SearchTracker
from sample_sets.render import portrait, turn_clip

PEOPLE = range(120, 136)
ANGLES = range(-90, 91, 15)
FAR_OFF = 5
"""A frame counts as lost if it is marked so, or its visible points are further off than this % of the diagonal."""
NOMINAL = {"1": 0, "2": 0, "3": 30, "4": -30, "5": 0}
"""By the number of a real face's picture. The sixth has a free pose."""


def sample_labels():
    with views.open_listed(sample_sets.folder("heads") / "angles.csv") as listed:
        return [
            views.AngledExample(aamcore.Example(e.pixels(), e.shape, e.name), label.person, label.angle)
            for label in listed.labels
            for e in [label.example]
        ]


def point_error(points, truth):
    """Of the visible points, in % of the diagonal."""
    return 100 * np.linalg.norm(points - truth.points, axis=1)[truth.placed].mean() / diagonal(truth.points)


def differences(new, picture):
    """Between a new view and the true picture, once aligned: of shape (% of the diagonal), texture and pixels (RMS)."""
    view, width = new.view, picture.image.shape[1]
    seen, points = view.seen(picture.image), view.to_model(picture.shape.points, width)
    pose = Similarity.between(new.instance.points, points)
    shape = 100 * np.linalg.norm(pose(new.instance.points) - points, axis=1).mean() / diagonal(picture.shape.points)
    true_texture, texture = new.instance.model.sample(seen, points)[0], new.instance.texture
    standard = [(each - each.mean()) / each.std() for each in (true_texture, texture)]  # brightness apart
    drawn = new.instance.render(seen.shape[1::-1], pose)
    pixels = (drawn[..., :3].astype(float) - seen)[drawn[..., 3] > 0]
    return shape, np.sqrt(np.mean((standard[0] - standard[1]) ** 2)), np.sqrt(np.mean(pixels**2))


def print_angles_and_predictions(models, people):
    errors, lost, pairs = [], 0, {"within a model": [], "across models": []}
    for person in people:
        pictures = [portrait(person, angle) for angle in ANGLES]
        fits = [views.locate(models, picture.image) for picture in pictures]
        errors.append([abs(found.angle - angle) for found, angle in zip(fits, ANGLES, strict=True)])
        lost += sum(found.fit.lost for found in fits)
        means = [differences(views.mean_view(models, picture.angle), picture) for picture in pictures]
        for found, given in list(zip(fits, pictures, strict=True))[::3]:
            predictor = views.Predictor(models, found)
            for picture, mean in zip(pictures, means, strict=True):
                if picture is not given:
                    new = predictor.at(picture.angle)
                    kind = "within a model" if new.view.source is found.view.source else "across models"
                    pairs[kind].append((differences(new, picture), mean))
    errors = np.array(errors)
    print(
        f"Angle, {errors.size} pictures: mean error {errors.mean():.2f}°, worst {errors.max():.1f}°, {lost} not found"
    )
    print("  by angle:", *(f"{angle}: {error:.1f}" for angle, error in zip(ANGLES, errors.mean(axis=0), strict=True)))
    for kind, rows in pairs.items():
        print(f"Prediction {kind}, {len(rows)} pairs: predicted, the mean person, and how often it is closer")
        for name, (predicted, mean) in zip(
            ("shape %", "texture", "pixels"), np.transpose(rows, (2, 1, 0)), strict=True
        ):
            print(f"  {name:8}{predicted.mean():7.2f}{mean.mean():7.2f}{np.mean(predicted < mean):6.0%}")


def print_turns(models, labels, people):
    """The single models are given the front frame's true points, and track outwards. The views are given nothing."""
    frontal = aamcore.train(label.example for label in labels if abs(label.angle) <= 45)
    whole = aamcore.train(label.example for label in labels)
    singles = {
        "one model of the labels within 45°": (frontal, SearchTracker()),
        "one model of all the labels": (whole, SearchTracker()),
        "that model in the default propagation": (whole, None),
    }
    results, angle_errors = {name: [] for name in ("view-based", *singles)}, []
    for person in people:
        clip = list(turn_clip(person))
        images, front = [picture.image for picture in clip], len(clip) // 2
        fits = list(views.track_views(models, images))
        angle_errors += [abs(found.angle - picture.angle) for found, picture in zip(fits, clip, strict=True)]
        tracks = {"view-based": [(found.shape.points, found.fit.lost) for found in fits]}
        for name, (model, tracker) in singles.items():
            fits = dict(aamcore.propagate(images, {front: clip[front].shape}, model, tracker=tracker))
            tracks[name] = [(fit.points, fit.lost) for _, fit in sorted(fits.items())]
        for name, track in tracks.items():
            errors = [point_error(points, picture.shape) for (points, _), picture in zip(track, clip, strict=True)]
            results[name].append([(e, lost or e > FAR_OFF) for e, (_, lost) in zip(errors, track, strict=True)])
    print(f"Full turns, {len(angle_errors)} frames: mean angle error {np.mean(angle_errors):.2f}°")
    for name, rows in results.items():
        errors, lost = np.transpose(rows, (2, 0, 1))
        counts = f"{int(lost.sum())} frames lost, in {lost.any(axis=1).sum()} of {len(lost)} turns"
        print(f"  {name}: {counts}; point error {errors.mean():.2f}%")


def real_labels(data):
    files = [file for file in sorted((data / "stills" / "faces").glob("*.jpg")) if file.name[3] in NOMINAL]
    return [
        views.AngledExample(
            aamcore.Example(aamcore.read_image(file), aamcore.read_shape(file.with_suffix(".asf")), file.name),
            file.name[:2],
            NOMINAL[file.name[3]],
        )
        for file in files
    ]


def print_other_things(models, data):
    folders = [sample_sets.folder("heart"), *([data / "stills" / "hearts"] if data else [])]
    lost = []
    for folder in folders:
        with aamcore.open_frames(folder) as frames:
            lost += [views.locate(models, image).fit.lost for image in frames]
    print(f"Heart slices that are taken for heads: {lost.count(False)} of {len(lost)}")


def print_real(data, folds=4):
    labels, rows = real_labels(data), []
    for fold in range(folds):
        models = views.build_views(label for label in labels if int(label.person) % folds != fold)
        for label in labels:
            if int(label.person) % folds == fold:
                found = views.locate(models, label.example.pixels())
                rows.append((abs(found.angle - label.angle), label.angle != 0, found.fit.lost))
    errors, turned, lost = np.transpose(rows)
    print(
        f"Real faces, {len(rows)} pictures: {errors.mean():.2f}° from the nominal angle, "
        f"{errors[turned > 0].mean():.2f}° for the turned ones, worst {errors.max():.1f}°, {int(lost.sum())} not found"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("AAM_REAL_DATA"), help="by default, AAM_REAL_DATA")
    data, labels = parser.parse_args().data, sample_labels()
    models = views.build_views(labels)
    print_angles_and_predictions(models, PEOPLE)
    print_turns(models, labels, PEOPLE[:8])
    print_other_things(models, data)
    if data:
        print_real(data)


if __name__ == "__main__":
    main()
