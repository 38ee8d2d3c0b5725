import gc

import numpy as np
import pytest

import aamcore
from aamcore import Example, Fit, PointState, Progress, Scheme, Shape, propagate
from aamcore.media import write_image
from aamcore.support.errors import Cancelled, ModelError, ShapeError
from aamcore.tracking import SearchTracker, graph, graph_tracker
from aamcore.tracking.roi import Roi
from tests.aamcore.tracking.puppet import LOWER_LIP, UPPER_LIP, draw, errors, lost, performance, texture

FRAMES, TRUTH = performance()


def keys(*indices):
    return {index: TRUTH[index] for index in indices}


def opening(points):
    return np.linalg.norm(points[LOWER_LIP] - points[UPPER_LIP])


@pytest.fixture(scope="module")
def model():
    return aamcore.train(Example(FRAMES[i], TRUTH[i]) for i in (0, 8, 35))


@pytest.mark.parametrize("labelled", [(0,), (24,), (59,), (8, 47)])
def test_every_frame_is_tracked_from_wherever_the_keyframes_are(labelled):
    fits = dict(propagate(FRAMES, keys(*labelled)))
    assert sorted(fits) == list(range(len(FRAMES)))
    assert errors(fits, TRUTH).mean() < 0.8
    assert not lost(fits)
    assert all(0.5 < fit.confidence <= 1 and fit.uncertainty.shape == (12,) for fit in fits.values())


def test_lips_open_though_they_were_only_labelled_shut():
    fits = dict(propagate(FRAMES, keys(0)))
    assert opening(fits[39].points) == pytest.approx(opening(TRUTH[39].points), rel=0.3)


def test_keyframes_and_pins_never_move_in_any_result():
    odd = TRUTH[20].with_points(TRUTH[20].points + np.array([2.5, -1.5]))
    pin = TRUTH[40].points[9] + [3, 0]
    results = list(propagate(FRAMES, {0: TRUTH[0], 20: odd}, pins={40: {9: tuple(pin)}}))
    assert all(np.array_equal(fit.points, odd.points) for index, fit in results if index == 20)
    assert all(np.array_equal(fit.points[9], pin) for index, fit in results if index == 40)
    beside = dict(results)
    assert beside[21].points[:, 0].mean() - TRUTH[21].points[:, 0].mean() > 1.7
    assert beside[41].points[9, 0] - TRUTH[41].points[9, 0] > 2


def test_a_point_that_one_keyframe_lacks_comes_from_the_others():
    partial = TRUTH[30].with_state([8], PointState.MISSING).with_state([10], PointState.OCCLUDED)
    fits = dict(propagate(FRAMES, {0: TRUTH[0], 30: partial}))
    assert np.array_equal(fits[30].points[partial.present], partial.points[partial.present])
    assert max(np.linalg.norm(fits[i].points[8] - TRUTH[i].points[8]) for i in fits) < 2
    assert not lost(fits)


def test_a_point_that_no_keyframe_has_still_gets_a_place():
    fits = dict(propagate(FRAMES[:20], {0: TRUTH[0].with_state([8], PointState.MISSING)}))
    assert all(np.isfinite(fit.points).all() for fit in fits.values())
    assert np.linalg.norm(fits[19].points[9] - TRUTH[19].points[9]) < 1


def test_a_keyframe_of_one_point_takes_its_size_from_the_others():
    lone = TRUTH[3].with_state(range(1, 12), PointState.MISSING)
    fits = dict(propagate(FRAMES[:10], {0: TRUTH[0], 3: lone}))
    assert errors(fits, TRUTH).max() < 4


@pytest.mark.parametrize("span", [range(9, 47), range(46, 8, -1), range(20, 30), range(0, 4), range(10, 40, 7)])
def test_a_span_gives_its_own_frames_and_is_anchored_from_outside(span):
    fits = dict(propagate(FRAMES, keys(8, 47), span=span))
    assert sorted(fits) == sorted(span)
    assert errors(fits, TRUTH).mean() < 0.8


class Watched(list):
    """Frames that note which of them were read."""

    def __init__(self, images):
        super().__init__(images)
        self.read = set()

    def __getitem__(self, index):
        self.read.add(index)
        return super().__getitem__(index)


def test_results_start_at_once_and_a_far_span_reads_little_of_a_long_video():
    there_and_back = (FRAMES + FRAMES[::-1]) * 500
    frames = Watched(there_and_back)
    results = propagate(frames, keys(0, 8))
    assert [next(results)[0] for _ in range(5)] == [0, 1, 2, 3, 4]
    assert len(frames.read) < 20
    far = dict(propagate(frames, keys(0, 8), span=range(48_020, 48_040)))
    assert errors({index - 48_000: fit for index, fit in far.items()}, TRUTH).mean() < 1
    assert len(frames.read) < 50
    assert not lost(far)


def test_a_long_video_is_solved_in_parts_that_join_up(monkeypatch):
    monkeypatch.setattr(graph_tracker, "_MOST_FRAMES", 15)
    order = [index for index, _ in propagate(FRAMES, keys(0))]
    assert order[:40].count(5) == 2
    assert errors(dict(propagate(FRAMES, keys(0))), TRUTH).max() < 1.5


def test_memory_holds_only_so_many_frames(monkeypatch):
    monkeypatch.setattr(graph_tracker, "_MOST_FRAMES", 15)
    monkeypatch.setattr(graph, "_MOST_KEPT", 4)
    gc.collect()
    results = propagate(FRAMES + FRAMES[::-1], keys(0))
    next(index for index, _ in results if index == 115)
    assert sum(isinstance(thing, Roi) for thing in gc.get_objects()) < 15


def test_a_model_alone_is_enough(model):
    fits = dict(propagate(FRAMES, {}, model))
    assert errors(fits, TRUTH).mean() < 0.8


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: image.astype(np.uint16) * 13 + 900,
        lambda image: image.astype(np.float32) / 255,
        lambda image: np.dstack([image] * 3),
    ],
)
def test_bit_depth_and_colour_make_no_difference(convert):
    plain, other = (dict(propagate(frames, keys(0))) for frames in (FRAMES[:15], [*map(convert, FRAMES[:15])]))
    assert errors(other, plain).max() < 0.1


def test_fading_light_is_followed():
    fading = [(image * (1 - index / 80)).astype(np.uint8) for index, image in enumerate(FRAMES)]
    fits = dict(propagate(fading, keys(0, 8)))
    assert not lost(fits)
    assert errors(fits, TRUTH).mean() < 0.8


@pytest.mark.parametrize("chosen", [[8], [8, 10]])
def test_one_or_two_points_are_a_shape_too(chosen):
    fits = dict(propagate(FRAMES[:30], {0: Shape(TRUTH[0].points[chosen], Scheme.isolated(len(chosen)))}))
    assert np.abs(fits[29].points - TRUTH[29].points[chosen]).max() < 1.5


def test_a_still_object_is_steady_and_a_one_frame_closure_keeps_its_depth():
    rng = np.random.default_rng(0)
    drawn = [draw(opening=0 if index in (25, 39) else 8) for index in range(40)]
    noisy = [(image + rng.normal(0, 5, image.shape)).clip(0, 255).astype(np.uint8) for image, _ in drawn]
    fits = dict(propagate(noisy, {0: drawn[0][1], 39: drawn[39][1]}))
    track = np.array([fits[index].points for index in range(40)])
    assert np.linalg.norm(np.diff(track[:24], axis=0), axis=2).mean() < 0.06
    assert opening(track[25]) < 2.5
    assert min(opening(track[24]), opening(track[26])) > 6.5


def test_unrelated_stills_are_fitted_each_on_its_own(tmp_path, model):
    order = [0, 30, 8, 45, 14, 52]
    for place, index in enumerate(order):
        write_image(tmp_path / f"{place}.png", np.pad(FRAMES[index], ((0, 10 * place), (0, 0)), "edge"))
    (tmp_path / "6.png").write_bytes(b"not a picture")
    fits = dict(propagate(aamcore.open_frames(tmp_path), {0: TRUTH[0]}, model))
    assert lost(fits) == [6]
    assert errors({index: fits[place] for place, index in enumerate(order)}, TRUTH).max() < 1.5


def test_an_unreadable_still_gets_a_guess_in_the_images_own_pixels_and_keeps_its_pin(tmp_path):
    write_image(tmp_path / "0.png", np.pad(FRAMES[0], ((300, 0), (300, 0))))
    (tmp_path / "1.png").write_bytes(b"")
    label = TRUTH[0].with_points(TRUTH[0].points + 300)
    pin = label.points[4] + 1
    guess = dict(propagate(aamcore.open_frames(tmp_path), {0: label}, pins={1: {4: pin}}))[1]
    assert guess.lost
    assert np.array_equal(guess.points[4], pin)
    assert np.abs(guess.points - label.points).max() < 3


def test_frames_are_tracked_alike_however_their_channels_are_stored():
    mixed = [np.dstack([image] * (1, 3, 4)[index % 3]) for index, image in enumerate(FRAMES[:10])]
    assert errors(dict(propagate(mixed, keys(0))), dict(propagate(FRAMES[:10], keys(0)))).max() < 0.01
    with pytest.raises(ModelError, match="An image is"):
        list(propagate([*FRAMES[:5], None], keys(0)))


def test_a_bad_file_among_a_folder_of_frames_costs_only_itself(tmp_path):
    for index, image in enumerate(FRAMES[:20]):
        write_image(tmp_path / f"{index}.png", image)
    (tmp_path / "7.png").write_bytes(b"")
    fits = dict(propagate(aamcore.open_frames(tmp_path), keys(0)))
    assert lost(fits) == [7]
    assert errors(fits, TRUTH)[8:].max() < 1.2


def test_another_tracker_starts_afresh_at_each_keyframe_and_obeys_pins():
    class Creeper:
        def track(self, model, image, points, images):
            return (Fit(points + step, 0.9) for step, _ in enumerate(images, 1))

    fits = dict(propagate(FRAMES[:12], keys(3, 8), tracker=Creeper(), pins={5: {0: (1.0, 2.0)}}))
    assert np.array_equal(fits[0].points, TRUTH[3].points + 3)
    assert np.array_equal(fits[7].points, TRUTH[3].points + 4)
    assert np.array_equal(fits[11].points, TRUTH[8].points + 3)
    assert fits[5].points[0].tolist() == [1, 2]


@pytest.mark.parametrize("tracker", [None, SearchTracker()])
def test_progress_counts_each_frame_once(model, tracker):
    reports = []
    progress = Progress(lambda done, total, _: reports.append((done, total)))
    list(propagate(FRAMES[:10], keys(4), model, tracker=tracker, progress=progress))
    assert max(reports) == reports[-1] == (10, 10)


def test_cancelling_stops_the_run():
    progress = Progress()
    results = propagate(FRAMES, keys(0), progress=progress)
    next(results)
    progress.cancel()
    with pytest.raises(Cancelled):
        next(results)


def test_bad_arguments_are_refused_at_the_call(model):
    with pytest.raises(ModelError, match="labelled frame or a model"):
        propagate(FRAMES, {})
    with pytest.raises(ShapeError, match="no frame 60"):
        propagate(FRAMES, {60: TRUTH[0]})
    with pytest.raises(ShapeError, match="3 points, but the model has 12"):
        propagate(FRAMES, {0: Shape(np.eye(3, 2), Scheme.isolated(3))}, model)
    with pytest.raises(ShapeError, match="pin on point 12"):
        propagate(FRAMES, keys(0), pins={1: {12: (0, 0)}})
    with pytest.raises(ShapeError, match=r"pin on point 1\.5"):
        propagate(FRAMES, keys(0), pins={1: {1.5: (0, 0)}})
    with pytest.raises(ShapeError, match="no frame '0'"):
        propagate(FRAMES, {"0": TRUTH[0]})
    with pytest.raises(IndexError):
        propagate(FRAMES, keys(0), span=range(50, 70))


def covered(first, last):
    """A card slides in over the object, and out again."""
    frames = [image.copy() for image in FRAMES]
    for index in range(first - 4, last + 5):
        edge = 200 - 40 * max(first - index, index - last, 0)
        frames[index][:, :edge] = texture(3)[:, -edge:]
    return frames


def test_a_covered_object_is_lost_and_picked_up_again():
    fits = dict(propagate(covered(22, 34), keys(0)))
    assert set(range(21, 36)) <= set(lost(fits)) <= set(range(18, 39))
    assert errors(fits, TRUTH)[39:].mean() < 0.8


def test_a_part_that_stays_covered_stays_lost():
    image, shape = draw(opening=6)
    partly = image.copy()
    partly[:, :98] = texture(3)[:, :98]
    fits = dict(propagate([image] * 5 + [partly] * 40 + [image] * 5, {0: shape}))
    assert lost(fits) == list(range(5, 45))
    assert np.abs(fits[44].points - shape.points)[[4, 9, 10]].max() < 2


def test_stopping_at_failure_ends_with_the_frame_that_failed():
    results = list(propagate(covered(22, 34), keys(0, 50), stop_at_failure=True))
    (failed,) = lost(dict(results))
    assert 18 <= failed == results[-1][0] <= 21
    assert sorted(dict(results)) == list(range(failed + 1))


def test_another_scene_is_lost_and_the_object_is_found_elsewhere_after_it():
    elsewhere = [draw((55 + t, 95), 0.1, t / 2) for t in range(15)]
    frames = FRAMES[:15] + [texture(4).astype(np.uint8)] * 12 + [image for image, _ in elsewhere]
    fits = dict(propagate(frames, keys(0)))
    assert lost(fits) == list(range(15, 27))
    assert errors(fits, [*TRUTH[:27], *(shape for _, shape in elsewhere)])[27:].mean() < 1


def test_an_object_that_leaves_is_lost_until_it_returns():
    places = [*range(100, 260, 8), *[260] * 10, *range(-60, 100, 8)]
    frames, truth = zip(*(draw((x, 75), opening=6) for x in places), strict=True)
    fits = dict(propagate(frames, {0: truth[0]}))
    assert all(fits[i].lost for i, x in enumerate(places) if not -20 < x < 220)
    inside = {i: fits[i] for i, x in enumerate(places) if 40 < x < 160}
    assert not lost(inside)
    assert errors(inside, truth).max() < 1


def test_a_twin_that_was_there_all_along_is_not_taken_for_the_object():
    (left, shape), (right, _) = draw((50, 75), opening=6), draw((150, 75), opening=6)
    both, twin_alone = np.hstack([left[:, :100], right[:, 100:]]), right
    fits = dict(propagate([both] * 5 + [twin_alone] * 40 + [both] * 10, {0: shape}))
    assert lost(fits) == list(range(5, 45))
    assert np.abs(fits[54].points - shape.points).max() < 0.5


def test_motion_too_slow_to_show_between_two_frames_still_adds_up():
    frames, truth = zip(*(draw((100 + index / 100, 75)) for index in range(100)), strict=True)
    assert errors(dict(propagate(frames, {0: truth[0]})), truth)[-1] < 0.3
