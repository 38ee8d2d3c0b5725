"""Write a model, views, behaviour and scheme file with release 0.1, and the values that it reads back from them.

Run it with that release on the path: PYTHONPATH=RELEASE python write_archives.py
All is made from the synthetic samples, in grey and at low detail to keep the files small.
"""

import json
from dataclasses import replace
from pathlib import Path

import aamcore
import sample_sets
from aamcore import behaviour, views
from aamcore.shapes import load_layout, save_layout

HERE = Path(__file__).parent
SMALL = aamcore.Settings(detail=32)


def model_values(model):
    return {
        "scheme": {key: model.scheme.to_json()[key] for key in ("paths", "landmarks", "mirror_pairs")},
        "detail": model.settings.detail,
        "exemplars": [
            [e.name, e.group, e.inherited, float(e.image.mean()), float(e.shape.points[e.shape.present].sum())]
            for e in model.exemplars
        ],
        "states": ["".join(map(str, e.shape.states.tolist())) for e in model.exemplars],
        "mean": model.mean.round(6).tolist(),
        "shape_variances": model.appearance.shape.pca.variances.tolist(),
    }


def values(folder):
    """What the release on the path reads from the four files, as plain data."""
    model, layout = aamcore.load_model(folder / "heart.amf"), load_layout(folder / "heart.scheme.json")
    models, learnt = views.load_views(folder / "heads.views"), behaviour.load_behaviour(folder / "talking.behaviour")
    [(video, rows)] = learnt.trajectory.parts(learnt.trajectory.rows)
    found = {
        "model": model_values(model) | {"held_out": model.held_out.tolist()},
        "scheme": {
            "scheme": {key: layout.scheme.to_json()[key] for key in ("paths", "landmarks", "mirror_pairs")},
            "points": layout.points.tolist(),
        },
        "views": [
            {"name": m.name, "range": [m.low, m.high], "angles": m.angles.tolist(), "shown": m.shown.tolist()}
            | {key: value for key, value in model_values(m.model).items() if key in ("exemplars", "shape_variances")}
            for m in models.models
        ],
        "behaviour": {
            "video": [video.name, *video.size, learnt.fps],
            "spans": learnt.spans.tolist(),
            "symbols": learnt.symbols.tolist(),
            "chances": learnt.tree.predict([0]).tolist(),
            "points": video.points(rows)[:32:8, ::8].round(3).tolist(),
        },
    }
    return json.loads(json.dumps(found))


def small(model):
    """The same examples, kept in grey at the least detail."""
    return aamcore.train(
        (aamcore.Example(grey(e.image), replace(e.shape, points=e.points), e.name, e.group) for e in model.exemplars),
        settings=SMALL,
    )


def grey(image):
    return image if image.ndim == 2 else image[..., 1]


def write():
    with aamcore.LabelSet.open(sample_sets.folder("heart"), read_only=True) as labels:
        examples = [replace(e, group=f"patient {i // 2}") for i, e in enumerate(list(labels.examples())[:4])]
        base = aamcore.train(examples[:1], settings=SMALL)
        aamcore.save_model(aamcore.train(examples[1:], base=base), HERE / "heart.amf")
        save_layout(examples[0].shape, HERE / "heart.scheme.json")

    with views.open_listed(sample_sets.folder("heads") / "angles.csv") as listed:
        built = views.build_views([label for label in listed.labels if label.person[-2:] in ("01", "02", "03")][::2])
    views.save_views(views.Views([replace(m, model=small(m.model)) for m in built.models]), HERE / "heads.views")

    with aamcore.open_frames(sample_sets.folder("talking") / "talking.mp4") as frames:
        truth = sample_sets.truth("talking")
        learnt = behaviour.learn(behaviour.Take.of(frames, {index: truth[index] for index in range(32)}))
    # The release has no setting for the size of these crops.
    [actor] = learnt.trajectory.actors
    actor.model.appearance  # noqa: B018 - the path is in this model's parameters, so it is built before the crops shrink
    actor.model.exemplars, actor.model.settings = small(actor.model).exemplars, SMALL
    behaviour.save_behaviour(learnt, HERE / "talking.behaviour")
    (HERE / "archives.json").write_text(json.dumps(values(HERE)) + "\n")


if __name__ == "__main__":
    write()
