from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from aamcore.stats import group_numbers, grouped_folds


def examples(*pairs):
    return [SimpleNamespace(group=group, source=source) for group, source in pairs]


def test_an_image_of_two_people_links_their_groups():
    given = examples(("ann", "1"), ("", ""), ("bob", "2"), ("", ""), ("ann", "3"), ("bob", "3"), ("1", "4"))
    assert group_numbers(given).tolist() == [0, 1, 0, 2, 0, 0, 3]


def test_a_lone_group_is_split_by_image_only_on_request():
    given = examples(("ann", "1"), ("ann", "2"), ("ann", "1"), ("ann", ""))
    assert group_numbers(given).tolist() == [0, 0, 0, 0]
    assert group_numbers(given, split_lone_group=True).tolist() == [0, 1, 0, 2]


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(*[st.sampled_from(["", *"abcdef"])] * 2), max_size=12), st.integers(1, 5))
def test_no_group_or_image_is_in_two_folds(pairs, count):
    folds = grouped_folds(examples(*pairs), count).tolist()
    for column in 0, 1:
        for name in "abcdef":
            assert len({fold for fold, pair in zip(folds, pairs, strict=True) if pair[column] == name}) <= 1
