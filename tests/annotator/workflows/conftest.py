import pytest

from annotator.document import Document
from annotator.workflows import Workflows
from tests.aamcore.labelset.sets import make_clip, make_folder
from tests.annotator.events import settle
from tests.annotator.workbench import LiveLabels


class Bench:
    """A document with its workflows, and in the place of a canvas, someone who sees whatever is shown."""

    def __init__(self, path, jobs, qtbot):
        self.jobs, self.qtbot, self.said = jobs, qtbot, []
        self.document = Document.open(path)
        self.labels = LiveLabels(self.document)
        self.document.message.connect(self.said.append)
        self.document.failed.connect(self.said.append)
        self.workflows = Workflows(self.document, jobs)

    def wait(self):
        self.qtbot.waitUntil(lambda: not (self.workflows.images.waiting or self.document.label_set.store.unwritten))
        settle(self.qtbot, self.jobs)
        return self

    def look_at(self, index):
        self.document.go_to(index)
        return self.wait().document.shown

    def enter(self):
        self.wait().document.mark_seen(self.document.instances)
        return self.workflows.accepting.accept()

    def close(self):
        self.workflows.close()
        self.document.close()


@pytest.fixture
def open_bench(jobs, qtbot):
    benches = []

    def opened(path):
        benches.append(Bench(path, jobs, qtbot))
        return benches[-1]

    yield opened
    for bench in benches:
        bench.close()


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "set")


@pytest.fixture
def bench(open_bench, folder):
    """Six images, of which the first three are labelled."""
    return open_bench(folder).wait()


@pytest.fixture
def clip(open_bench, tmp_path):
    """Forty frames, with labels on 0 and 20."""
    return open_bench(make_clip(tmp_path / "clip")).wait()
