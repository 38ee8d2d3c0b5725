import numpy as np

from aamcore.behaviour.groups import cluster
from aamcore.behaviour.joins import Joins
from aamcore.behaviour.nodes import LONGEST, SHORTEST, cut_at_nodes, density_maxima
from aamcore.behaviour.subtrajectories import SubTrajectory


def test_mean_shift_finds_the_centres_of_two_clouds():
    centres = np.repeat([[0.0, 0], [10, 5]], 200, axis=0)
    found, _ = density_maxima(centres + np.random.default_rng(0).normal(size=centres.shape))
    assert np.linalg.norm(found - centres, axis=1).mean() < 0.9


def test_nodes_lie_where_the_path_lingers_and_no_piece_spans_a_gap():
    random = np.random.default_rng(0)
    phase = np.cumsum(random.uniform(0.9, 1.1, 600)) * np.pi / 12
    places = np.column_stack([np.cos(phase), 0.01 * random.normal(size=600)])
    known = np.ones(600, bool)
    known[300:310] = known[313] = False
    spans = cut_at_nodes(places, known)
    assert np.median(np.abs(places[spans, 0])) > 0.95
    assert SHORTEST <= np.diff(spans).min() <= np.diff(spans).max() <= LONGEST
    assert all(known[first - 1 : last + 1].all() for first, last in spans)
    assert np.diff(spans).sum() > 570


def test_a_pathlet_plays_back_as_it_was():
    times = np.arange(-1, 12) / 11
    rows = np.column_stack([times**2 + times, np.sin(3 * times)])
    assert np.abs(SubTrajectory.of_vector(SubTrajectory.through(rows).vector).played() - rows).max() < 0.01


def test_clustering_tells_apart_direction_and_duration_and_puts_the_largest_first():
    random, kinds = np.random.default_rng(0), [(0, 1, 8)] * 5 + [(1, 0, 8)] * 4 + [(0, 1, 18)] * 3
    rows = [np.linspace([a, 0], [b, 0], count) + random.normal(0, 0.01, (count, 2)) for a, b, count in kinds]
    assert cluster([SubTrajectory.through(each) for each in rows], 3).tolist() == [0] * 5 + [1] * 4 + [2] * 3


def test_a_join_keeps_place_and_speed_and_fades_sooner_on_a_quick_axis():
    random = np.random.default_rng(0)
    offsets = [np.column_stack([np.cos(np.arange(12) / 9 + phase), random.normal(size=12)]) for phase in range(60)]
    latest = np.array([[0.9, 0.9], [1.0, 1.0]])
    bent = Joins.learn(offsets).continued(latest, np.zeros((100, 2)))
    assert np.array_equal(bent[:2], latest)
    assert bent[2, 0] > 0.95
    assert abs(bent[4, 1]) < 0.1
    assert np.abs(bent[-1]).max() < 0.01
