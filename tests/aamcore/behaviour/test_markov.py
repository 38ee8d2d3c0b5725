from collections import Counter
from itertools import islice, pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from aamcore.behaviour import MarkovTree
from tests.benchmarks.behaviour_figures import SOURCE, emit


def test_it_recovers_a_variable_order_source_and_beats_first_order():
    symbols, held_out = emit(8000, seed=2), emit(2000, seed=3)
    tree = MarkovTree.learn(symbols, 3)
    for context, chances in SOURCE.items():
        assert context in tree.counts
        assert np.abs(tree.predict(context) - chances).max() < 0.08
    assert len(tree.counts) < 20
    assert tree.surprise(held_out) < MarkovTree.learn(symbols, 3, depth=1).surprise(held_out) - 0.1


def test_a_telling_context_is_kept_though_its_parent_tells_nothing():
    random, symbols = np.random.default_rng(0), [0, 1, 1]
    for _ in range(3000):
        symbols.append(symbols[-3] ^ int(random.random() < 0.1))
    assert MarkovTree.learn(symbols, 2).predict([1, 0, 0])[1] > 0.8


def test_noise_gives_no_long_contexts():
    assert MarkovTree.learn(np.random.default_rng(0).integers(4, size=3000), 4).depth == 1


def test_a_continuation_keeps_the_long_contexts_chances():
    tree = MarkovTree.learn(emit(4000, seed=4), 3)
    again = MarkovTree.learn(list(islice(tree.continuation([], np.random.default_rng(0)), 4000)), 3)
    assert max(np.abs(again.predict(context) - tree.predict(context)).max() for context in SOURCE) < 0.05


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=30))
def test_a_continuation_never_sticks_and_makes_only_moves_that_were_seen(symbols):
    tree = MarkovTree.learn(symbols, 4)
    made = list(islice(tree.continuation(symbols, np.random.default_rng(0)), 10 * len(symbols)))
    assert Counter(made).keys() == set(symbols)
    assert set(pairwise(made)) <= set(pairwise(symbols + symbols[:1]))
    assert np.isclose(tree.predict(made).sum(), 1)
