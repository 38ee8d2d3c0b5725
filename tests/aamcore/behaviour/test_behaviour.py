import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import aamcore
from aamcore import behaviour
from aamcore.behaviour import Take
from aamcore.support.errors import AamError, FormatError, ModelError, StorageError
from tests.aamcore.behaviour.clips import SCHEME, film, mouth, opening_of, picture, syllables
from tests.benchmarks.behaviour_figures import abruptness, mouth_statistics, unjoined

OPENINGS = syllables(400)


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    shapes = [mouth(opening, 6 * np.sin(index / 40)) for index, opening in enumerate(OPENINGS)]
    return film(tmp_path_factory.mktemp("clip") / "mouth.mp4", shapes)


@pytest.fixture(scope="module")
def learnt(take):
    return behaviour.learn(take)


def test_the_path_holds_each_frames_shape_and_picture(take, learnt):
    [video_model], rows = learnt.video_models, learnt.trajectory.rows
    assert np.abs(video_model.points(rows) - take.points).max() < 0.3
    for index in 5, 123, 301:
        made = video_model.render(rows[index])[..., 0].astype(float)
        assert (made > 0).sum() > 500
        assert np.abs(made - picture(take.points[index]))[made > 0].mean() < 12


@pytest.mark.parametrize("seed", range(3))
def test_generated_motion_is_like_the_real_but_new(take, learnt, seed):
    motion = behaviour.generate(learnt, 1200, seed)
    points = learnt.video_models[0].points(motion.rows)
    deviation, mean_step, largest_step = mouth_statistics(points) / mouth_statistics(take.points)
    assert (deviation, mean_step) == pytest.approx((1, 1), abs=0.25)
    assert largest_step < 1.5
    assert abruptness(learnt, motion) < min(2.5, unjoined(learnt) / 2)
    assert np.median(np.abs(points[:, None] - take.points).max(axis=(2, 3)).min(axis=1)) > 0.1


def test_a_seed_gives_one_motion_of_any_length(learnt):
    longer = behaviour.generate(learnt, 200, seed=7).rows
    for frames in 1, 37:
        assert np.allclose(behaviour.generate(learnt, frames, seed=7).rows, longer[:frames])
    assert not np.allclose(behaviour.generate(learnt, 200, seed=8).rows, longer)
    with pytest.raises(ModelError, match="seed"):
        behaviour.generate(learnt, 10, seed=-1)


def test_two_videos_keep_their_relation(take, tmp_path):
    contrary = film(tmp_path / "other.mp4", [mouth(1 - opening) for opening in OPENINGS])
    joint = behaviour.learn(take, contrary)
    parts = joint.trajectory.parts(behaviour.generate(joint, 600).rows)
    assert np.corrcoef([opening_of(video_model.points(rows)) for video_model, rows in parts])[0, 1] < -0.95
    (tmp_path / "take-2.mp4").write_text("mine")
    with pytest.raises(StorageError, match="second movie"):
        behaviour.write_movies(joint, tmp_path / "take.mp4", 5)
    with pytest.raises(ModelError, match=r"mouth\.mp4 has 400 and short\.mp4 has 30"):
        behaviour.learn(take, film(tmp_path / "short.mp4", take.points[:30]))


def test_lost_frames_are_left_out(take):
    shapes = {index: aamcore.Shape(points, SCHEME) for index, points in enumerate(take.points)}
    shapes |= {index: aamcore.Shape(mouth(9), SCHEME, origin=aamcore.Origin.LOST) for index in range(100, 140)}
    gapped = behaviour.learn(Take.of(take.frames, shapes))
    assert np.flatnonzero(~gapped.trajectory.known).tolist() == list(range(100, 140))
    assert opening_of(gapped.video_models[0].points(behaviour.generate(gapped, 800).rows)).max() < 1.3


@pytest.mark.parametrize(("kept", "words"), [(slice(10), "there are 10"), (slice(0, 400, 2), "in a row")])
def test_too_little_tracking_is_refused(take, kept, words):
    points = np.full_like(take.points, np.nan)
    points[kept] = take.points[kept]
    with pytest.raises(ModelError, match=words):
        behaviour.learn(replace(take, points=points))


def test_a_still_object_is_refused(tmp_path):
    (tmp_path / "still").mkdir()
    for index in range(24):
        aamcore.media.write_image(tmp_path / "still" / f"{index}.png", picture(mouth(0.5)))
    with pytest.raises(ModelError, match="Nothing moves"):
        behaviour.learn(Take(aamcore.open_frames(tmp_path / "still"), SCHEME, np.array([mouth(0.5)] * 24)))


@pytest.mark.parametrize("groups", [1, 500])
@pytest.mark.parametrize("points", [2, 8])
def test_the_shortest_clip_of_a_rigid_object_stays_near_its_path(tmp_path, groups, points):
    rigid = film(tmp_path / "rigid.mp4", [mouth(0.5, 8 * np.sin(index / 3)) for index in range(20)])
    scheme = aamcore.Scheme((aamcore.LandmarkPath(points),))
    short = behaviour.learn(Take(rigid.frames, scheme, rigid.points[:, :: 8 // points]), groups=groups)
    rows = behaviour.generate(short, 500).rows
    assert np.abs(short.video_models[0].points(rows).mean(axis=1) - (48, 32)).max() < 25
    assert short.video_models[0].render(rows[-1]).any()


def test_a_file_gives_the_same_motion_and_replaces_no_other_kind(learnt, tmp_path):
    path = tmp_path / "mouth.behaviour"
    for _ in range(2):
        behaviour.save_behaviour(learnt, path)
    made, again = (
        each.video_models[0].points(behaviour.generate(each, 300, 3).rows)
        for each in (learnt, behaviour.load_behaviour(path))
    )
    assert np.abs(made - again).max() < 1e-3
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(StorageError, match="another kind"):
        behaviour.save_behaviour(learnt, tmp_path / "notes")
    with pytest.raises(FormatError, match="aamc behaviour learn"):
        behaviour.load_behaviour(tmp_path / "notes")


@pytest.mark.parametrize("change", [{"version": 99}, {"fps": 0}, {"actors": []}, {"contexts": [[]]}, {"contexts": 3}])
def test_a_damaged_or_later_file_is_refused(learnt, tmp_path, change):
    behaviour.save_behaviour(learnt, tmp_path / "good")
    with zipfile.ZipFile(tmp_path / "good") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, json.dumps(json.loads(good.read(name)) | change) if "json" in name else good.read(name))
    with pytest.raises(AamError, match=r"damaged|version 99"):
        behaviour.load_behaviour(tmp_path / "bad")


def test_real_footage_is_not_replaced(take, learnt, tmp_path):
    with pytest.raises(StorageError, match="has labels"):
        behaviour.write_movies(learnt, film(tmp_path / "other.mp4", take.points[:5], labelled=[0]).frames.path, 10)
    before = take.frames.path.read_bytes()
    with pytest.raises(StorageError, match="learnt from"):
        behaviour.write_movies(learnt, take.frames.path, 10)
    assert take.frames.path.read_bytes() == before
