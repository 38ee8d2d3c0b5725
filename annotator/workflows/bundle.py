"""The workflows of one open set."""

from __future__ import annotations

from functools import partial

from aamcore.labelset import Problems, survey
from aamcore.support.arrays import Image
from annotator.document import Document
from annotator.jobs import FrameLoader, JobRunner
from annotator.workflows.accepting import AcceptWorkflow
from annotator.workflows.clips import Clips
from annotator.workflows.fitting import FitWorkflow
from annotator.workflows.frame_suggestions import FrameSuggestions
from annotator.workflows.labelling_order import LabellingOrder
from annotator.workflows.measuring import Measuring
from annotator.workflows.propagation import Propagation
from annotator.workflows.proposals import ProposalWorkflow
from annotator.workflows.ranges import RangeWorkflow
from annotator.workflows.retracking import Retracking
from annotator.workflows.stale_proposals import StaleProposals
from annotator.workflows.study_frames import StudyFrames
from annotator.workflows.teaching import Teaching
from annotator.workflows.training import Training
from annotator.workflows.view_study import ViewStudy
from annotator.workflows.weights import Weights
from annotator.workflows.workflow import Workflow

_NAMED_STRAYS = 3


class Workflows(Workflow):
    """What the panels and viewers are built from. It loads the images, and starts training and proposing unasked."""

    def __init__(self, document: Document, jobs: JobRunner) -> None:
        super().__init__(document, jobs)
        self.images = FrameLoader(document.frames)
        self.clips = Clips(document)
        self.weights = Weights(document, jobs)
        self.training = Training(document, jobs, self.weights)
        self.frame_suggestions = FrameSuggestions(document, jobs, self.clips)
        self.order = LabellingOrder(document, jobs, self.frame_suggestions, self.clips)
        self.proposals = ProposalWorkflow(document, jobs, self.images, self.order)
        self.fitting = FitWorkflow(document, jobs, self.images, self.proposals)
        self.propagation = Propagation(document, jobs, self.training, self.proposals, self.clips)
        self.propagation.requested.connect(self.frame_suggestions.start_over)
        self.teaching = Teaching(document, jobs)
        self.stale_proposals = StaleProposals(document, jobs, self.propagation, self.clips)
        self.stale_proposals.changed.connect(self.proposals.renew_stale)
        self.proposals.set_enabled(self.proposals.enabled and not document.is_blind)
        self.measuring = Measuring(document, jobs)
        self.footage = StudyFrames(document.frames)
        self.views = ViewStudy(document, jobs, self.propagation, self.footage)
        self.accepting = AcceptWorkflow(document, jobs, self.order)
        self.ranges, self.retracking = (
            RangeWorkflow(document, jobs),
            Retracking(document, jobs, self.propagation, self.clips),
        )
        self.accepting.corrected.connect(self.retracking.after_accepting)
        self.fitting.settled.connect(self.retracking.after_pinning)
        self.images.loaded.connect(self._show)
        self.images.failed.connect(self._show_unreadable)
        document.frame_changed.connect(self.images.request)
        self.images.request(document.index)
        self.run("survey", "Checking the files", partial(survey, document.snapshot), self._surveyed, quiet=True)

    def stop(self) -> bool:
        """What Esc does. False if there was nothing to stop."""
        if self.propagation.stop() or self.jobs.stop_newest():
            return True
        if self.accepting.reviewed_point is None or self.document.gesture:
            return False
        self.accepting.review_point(None)
        return True

    def close(self) -> None:
        """Call it before closing the document. What propagation has done so far is kept."""
        if not self.closed:
            self.document.finish_gesture()
            self.propagation.stop()
            self.document.frame_changed.disconnect(self.images.request)
            parts: list[Workflow] = [
                self.accepting,
                self.measuring,
                self.ranges,
                self.retracking,
                self.frame_suggestions,
                self.propagation,
                self.teaching,
                self.stale_proposals,
                self.order,
                self.fitting,
                self.proposals,
                self.training,
                self.weights,
            ]
            for part in self.views, *parts:
                part.close()
            super().close()
            self.images.close()
            self.footage.close()

    def _show(self, index: int, image: Image) -> None:
        if index in self.document.snapshot.unreadable:
            self.document.note_problems(Problems({index: None}))
        self.document.show_image(index, image)

    def _show_unreadable(self, index: int, why: str) -> None:
        self.document.note_problems(Problems({index: why}))
        self.document.show_image(index, None)

    def _surveyed(self, problems: Problems) -> None:
        self.document.note_problems(problems)
        self.document.reread()
        if strays := list(self.document.snapshot.strays.values()):
            more = f" There are {len(strays) - _NAMED_STRAYS} more." if strays[_NAMED_STRAYS:] else ""
            self.document.warn(f"Some ASF files are kept but not used. {' '.join(strays[:_NAMED_STRAYS])}{more}")
