"""Several objects, separate clips, and results that can be believed."""

import numpy as np
import pytest

import aamcore
import sample_sets
from aamcore import Example, propagate, propagate_tracks
from aamcore.media import write_image, write_video
from aamcore.support.errors import ShapeError
from aamcore.tracking import TrackedFit, clips_of, refinement
from aamcore.tracking.clips import part_within
from aamcore.tracking.identity import arbitrated, same_object
from tests.aamcore.tracking.puppet import draw, errors, lost, performance, texture

TRACKS = "", "second"
BEETLES = {track: sample_sets.truth("beetles", track) for track in TRACKS}
FRAMES, TRUTH = performance(40)


@pytest.fixture(scope="module")
def video():
    with aamcore.open_frames(sample_sets.folder("beetles") / "beetles.mp4") as frames:
        return list(frames)


@pytest.fixture(scope="module")
def beetles(video):
    return final(propagate_tracks(video, {track: {0: BEETLES[track][0]} for track in TRACKS}))


def final(results):
    fits = {}
    for track, index, fit in results:
        fits.setdefault(track, {})[index] = fit
    return fits


def miss(fit, shape):
    return np.nanmean(np.linalg.norm(fit.points - shape.points, axis=1))


def test_look_alikes_keep_their_identities_through_two_crossings(beetles):
    for track in TRACKS:
        clear = [*range(40), *range(62, 72), *range(165, 200)]
        assert not [index for index in clear if beetles[track][index].lost]
        assert max(miss(beetles[track][index], BEETLES[track][index]) for index in clear) < 2.5


def test_two_tracks_never_claim_one_object(beetles):
    pairs = zip(*([beetles[track][index] for index in range(200)] for track in TRACKS), strict=True)
    assert not any(same_object(one.points, other.points) for one, other in pairs if not (one.lost or other.lost))


def test_identity_is_in_doubt_at_a_crossing_and_not_in_the_open(beetles):
    doubted = {index for track in TRACKS for index, fit in beetles[track].items() if fit.identity_in_doubt}
    assert {50, 150} <= doubted
    assert not doubted & {*range(38), *range(175, 200)}


def test_a_beetle_that_has_left_is_lost_and_is_found_when_it_is_back(beetles):
    gone = [index for index, shape in BEETLES["second"].items() if not shape.present.any()]
    assert len(gone) > 15
    assert set(gone) <= set(lost(beetles["second"]))
    assert not set(range(125, 140)) & set(lost(beetles["second"]))
    assert max(miss(beetles["second"][index], BEETLES["second"][index]) for index in range(125, 140)) < 2.5


def test_points_that_are_wrong_score_less_than_those_that_are_right(beetles):
    found = [(fit, BEETLES[t][i]) for t in TRACKS for i, fit in beetles[t].items() if not fit.lost]
    misses = np.concatenate([np.linalg.norm(fit.points - shape.points, axis=1) for fit, shape in found])
    scores = np.concatenate([fit.scores for fit, _ in found])
    assert scores[misses > 4].mean() < 0.5 < 0.75 < scores[misses < 1].mean()


def test_a_keyframe_on_the_other_object_changes_the_track_at_the_crossing_and_not_beside_the_label(video):
    """The labels say that the two changed places somewhere, and the crossing is where that can have happened."""
    keyframes = {"": {30: BEETLES[""][30], 70: BEETLES["second"][70]}}
    fits = final(propagate_tracks(video[:71], keyframes, span=range(30, 71)))[""]
    assert max(miss(fits[index], BEETLES[""][index]) for index in range(30, 42)) < 2.5
    assert max(miss(fits[index], BEETLES["second"][index]) for index in range(60, 71)) < 2.5
    assert any(fits[index].identity_in_doubt or fits[index].lost for index in range(42, 60))


def test_tracks_may_have_their_keyframes_on_different_frames(video):
    fits = final(propagate_tracks(video[:20], {"": {3: BEETLES[""][3]}, "second": {15: BEETLES["second"][15]}}))
    assert max(miss(fits[track][index], BEETLES[track][index]) for track in TRACKS for index in range(20)) < 2.5


def test_earlier_results_say_whose_object_is_whose_far_from_a_keyframe(video):
    def earlier(index):
        return {track: BEETLES[track][index].points for track in TRACKS}

    keyframes = {"second": {0: BEETLES["second"][0]}}
    fits = final(propagate_tracks(video, keyframes, span=range(180, 186), earlier=earlier))
    assert max(miss(fit, BEETLES["second"][index]) for index, fit in fits["second"].items()) < 2.5


def test_of_two_fits_on_one_object_the_weaker_is_lost_but_never_a_keyframe():
    fit = TrackedFit(TRUTH[0].points, 0.9)
    assert [each.lost for each in arbitrated({"a": fit, "b": fit}, {"a": 0.6, "b": 0.9}).values()] == [True, False]
    assert arbitrated({"a": fit, "b": fit}, {"a": np.inf, "b": np.inf}) == {"a": fit, "b": fit}


def test_pins_of_an_unknown_track_are_refused():
    with pytest.raises(ShapeError, match="track 'b'"):
        propagate_tracks(FRAMES, {"a": {0: TRUTH[0]}}, pins={"b": {1: {0: (1, 1)}}})


def test_every_frame_has_a_first_result_before_any_is_refined_and_the_frame_in_view_comes_first(monkeypatch):
    monkeypatch.setattr(refinement, "_PART", 10)
    loose = aamcore.Shape(TRUTH[0].points, aamcore.Scheme((aamcore.LandmarkPath(1),) * len(TRUTH[0].points)))
    order = [index for _, index, _ in propagate_tracks(FRAMES, {"": {0: loose}}, focus=lambda: 25)]
    assert order[:40] == list(range(40))
    assert order[-39:-29] == list(range(20, 30))


def test_a_keyframe_on_a_black_frame_teaches_nothing_and_vouches_for_nothing():
    frames = [np.zeros_like(image) if 10 <= index < 20 else image for index, image in enumerate(FRAMES[:30])]
    fits = dict(propagate(frames, {0: TRUTH[0], 15: TRUTH[15]}))
    assert lost(fits) == [10, 11, 12, 13, 14, 16, 17, 18, 19]
    assert np.array_equal(fits[15].points, TRUTH[15].points)
    assert errors(fits, TRUTH)[24:].mean() < 1.5


def test_a_scene_that_fades_in_over_the_object_is_not_believed():
    """Each frame is much like the one before, so flow alone sees nothing wrong."""
    shares = np.clip(np.arange(40) / 20, 0, 1)
    frames = [((1 - share) * FRAMES[0] + share * texture(4)).astype(np.uint8) for share in shares]
    assert set(range(22, 40)) <= set(lost(dict(propagate(frames, {0: TRUTH[0]}))))


def test_a_corrected_point_holds_on_both_sides_of_its_keyframe_while_nothing_moves():
    image, shape = draw(opening=6)
    points = shape.points.copy()
    points[8] += 12
    fits = dict(propagate([image] * 21, {0: shape, 10: shape.with_points(points), 20: shape}))
    assert max(np.linalg.norm(fits[index].points[8] - points[8]) for index in (9, 11)) < 2.5


def test_with_no_keyframes_an_object_that_jumps_is_placed_as_well_as_the_model_places_it():
    model = aamcore.train(Example(FRAMES[index], TRUTH[index]) for index in (0, 8, 35))
    order = [0, 1, 2, 12, 13, 25, 26, 27, 38, 39]
    frames, truth = [FRAMES[index] for index in order], [TRUTH[index] for index in order]
    alone = errors({at: aamcore.fit(model, image) for at, image in enumerate(frames)}, truth)
    assert errors(dict(propagate(frames, {}, model)), truth).mean() < alone.mean() + 0.2


def test_a_folder_falls_into_its_videos_or_its_folders_of_images(tmp_path):
    for name in "a.png", "c/1.png", "c/2.png":
        (tmp_path / "stills" / name).parent.mkdir(exist_ok=True)
        write_image(tmp_path / "stills" / name, FRAMES[0])
    (tmp_path / "videos").mkdir()
    for name in "a.mp4", "b.mp4":
        write_video(tmp_path / "videos" / name, FRAMES[:3], 25)
    assert clips_of(aamcore.open_frames(tmp_path / "stills")) == [range(1), range(1, 3)]
    assert clips_of(aamcore.open_frames(tmp_path / "videos")) == [range(3), range(3, 6)]
    assert list(part_within(range(8, -1, -2), range(1, 7))) == [6, 4, 2]


def test_nothing_is_carried_across_the_end_of_a_clip(tmp_path):
    for name in "a.mp4", "b.mp4":
        write_video(tmp_path / name, FRAMES[:8], 25)
    frames, model = aamcore.open_frames(tmp_path), aamcore.train([Example(FRAMES[0], TRUTH[0])])
    plain, pinned = (
        dict(propagate(frames, {0: TRUTH[0], 15: TRUTH[7]}, model, pins=pins))
        for pins in ({}, {7: {8: TRUTH[7].points[8] + 9}})
    )
    assert np.linalg.norm(pinned[6].points[8] - plain[6].points[8]) > 3
    assert all(np.allclose(pinned[index].points, plain[index].points, atol=0.05) for index in range(8, 16))


def test_a_blink_that_no_keyframe_shows_is_doubted_and_talking_is_not():
    truth = sample_sets.truth("talking")
    with aamcore.open_frames(sample_sets.folder("talking")) as frames:
        fits = dict(propagate(frames, {index: truth[index] for index in (0, 50, 96)}, span=range(97)))
    opening = np.array([np.ptp(truth[index].points[23:29, 1]) for index in range(97)])
    shut, doubted = opening < 0.5 * np.median(opening), np.array([fits[i].scores.min() < 0.5 for i in range(97)])
    assert shut.any() and doubted[shut].all()
    assert doubted[~shut].mean() < 0.25


def test_every_frame_in_which_a_hand_hides_a_point_is_lost_and_few_others_are():
    truth, covered = sample_sets.truth("talking"), {index - 130 for index in sample_sets.covered("talking")}
    with aamcore.open_frames(sample_sets.folder("talking")) as frames:
        images = [image for _, image in frames.stream(range(130, 195), grey=True)]
    marked = set(lost(dict(propagate(images, {0: truth[130], 64: truth[194]}))))
    assert covered <= marked
    assert len(marked - covered) <= 3
