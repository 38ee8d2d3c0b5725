import threading

from aamcore.media import open_frames
from annotator.jobs import FrameLoader, Thumbnailer
from annotator.qt import QtCore
from tests.aamcore.labelset.sets import make_folder


def test_asking_for_other_frames_while_painting_sets_off_no_signal_and_still_gets_them(qtbot, jobs, tmp_path):
    frames, may_go_on, signals = open_frames(make_folder(tmp_path / "set")), threading.Event(), []
    previews = frames.previews
    frames.previews = lambda *given: may_go_on.wait(10) and previews(*given)
    loader = FrameLoader(frames)
    thumbnails = Thumbnailer(loader, jobs, QtCore.QSize(40, 30), jobs)
    thumbnails.want([0, 1])
    qtbot.waitUntil(lambda: bool(jobs.running))
    jobs.changed.connect(lambda: signals.append("changed"))
    thumbnails.want([4, 5])
    assert not signals  # the progress bar would repaint inside the paint, and Qt would crash
    may_go_on.set()
    qtbot.waitUntil(lambda: not jobs.running and 5 in thumbnails.pictures)
    assert list(thumbnails.pictures) == [4, 5]
    loader.close()
