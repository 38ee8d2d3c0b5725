import cProfile
import pstats

from aamcore.labelset import Edit, LabelSet, accept
from tests.aamcore.labelset.sets import proposed, truth


def calls_to_accept_one(folder, count):
    """Counted rather than timed, so that a busy machine cannot fail it."""
    folder.mkdir()
    (folder / "clip.y4m").write_bytes(b"YUV4MPEG2 W2 H2 F25:1 Cmono\n" + b"FRAME\n...." * count)
    with LabelSet.open(folder) as labels:
        labels.apply(Edit(proposals=dict.fromkeys(range(count), proposed(0))))
        labels.apply(accept(labels, 0, truth(0)))
        with cProfile.Profile() as profile:
            labels.apply(accept(labels, 1, truth(1)))
        assert (len(labels.frames), labels.labelled) == (count, [0, 1])
    return pstats.Stats(profile).total_calls


def test_an_edit_and_its_saving_do_not_grow_with_the_number_of_proposals(tmp_path):
    assert calls_to_accept_one(tmp_path / "long", 5000) < 1.2 * calls_to_accept_one(tmp_path / "short", 100)
