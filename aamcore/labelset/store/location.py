"""Where a set's labels and workspace are."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from aamcore.formats import find_host, read_asf
from aamcore.formats.asf_files import make_folder
from aamcore.labelset.project import REPEAT, Project
from aamcore.labelset.store.journal import PROJECT_FILE, read_content
from aamcore.labelset.store.project_json import ProjectFile, format_project, parse_project
from aamcore.media import IGNORE_MARK, Frames, open_frames
from aamcore.support import atomic
from aamcore.support.errors import FileError, MediaError

HIDDEN_FOLDER = ".aam"
WORKSPACE = "workspace.sqlite"
_RECORD = "images.json"
_VERSION = 1


@dataclass(frozen=True)
class Location:
    frames: Frames
    folder: Path
    """Holds the ASF files. It is the images' own folder, unless that cannot be written."""
    notice: str | None = None
    """Set where the labels may not be the ones that the user expects."""

    @classmethod
    def find(cls, path: str | os.PathLike[str], labels: str | os.PathLike[str] | None = None) -> Location:
        if labels is not None:
            return cls(open_frames(path), Path(labels).absolute())
        if images := _images_of_repeat(Path(path).absolute()):
            return cls(open_frames(images), Path(path).absolute())
        try:
            frames = open_frames(path)
        except MediaError:
            folder = Path(path).absolute()
            if (source := _described_by(folder)) is None:
                raise
            return cls(open_frames(source), folder)
        chosen = _read_record(_record(frames.path)).get("labels")
        if not chosen:
            return cls(frames, frames.root)
        if not Path(chosen).is_dir():
            return cls(frames, frames.root, f"This set's labels were kept in {chosen}, which is not there now.")
        reminder = f"This set's labels are kept in {chosen}, and not beside the images."
        return cls(frames, Path(chosen), reminder if os.access(frames.root, os.W_OK) else None)

    @property
    def is_folder(self) -> bool:
        """False for a video, stack or image that is opened alone."""
        return self.frames.path == self.frames.root

    def folders_above(self) -> Iterator[tuple[Path, str]]:
        """Each folder whose set this one is part of, nearest first, with the way down from it, such as `p1/`."""
        folder, way = self.folder.resolve(), ""
        if not self.is_folder:
            yield folder, way
        while folder != folder.parent and not (os.path.lexists(folder / IGNORE_MARK) or folder.name.startswith(".")):
            folder, way = folder.parent, f"{folder.name}/{way}"
            yield folder, way

    @property
    def home(self) -> Path:
        """The hidden folder of this set. Each video of a folder is a set of its own."""
        hidden = self.folder / HIDDEN_FOLDER
        return hidden if self.is_folder else hidden / self.frames.path.name

    @property
    def workspace(self) -> Path:
        return self.home / WORKSPACE

    @property
    def is_vacant(self) -> bool:
        return not self.workspace.exists() and next(self.folder.rglob("*.[aA][sS][fF]"), None) is None

    @property
    def was_chosen(self) -> bool:
        """Whether this set's labels have been kept here before."""
        return _read_record(self.home / _RECORD).get("set") == str(self.frames.path)

    def choose(self) -> None:
        """Have this user's later openings of the set look for its labels here."""
        fields = {"version": _VERSION, "set": str(self.frames.path), "labels": str(self.folder)}
        for record in (self.home / _RECORD, _record(self.frames.path)):
            with atomic.replacing(record) as scratch:
                scratch.parent.mkdir(parents=True, exist_ok=True)
                scratch.write_text(json.dumps(fields))


def start_label_folder(folder: Path, project: Project) -> None:
    """A new folder of labels that the set around it passes over."""
    make_folder(folder)
    atomic.write_bytes(folder / IGNORE_MARK, b"")
    atomic.write_bytes(folder / PROJECT_FILE, format_project(ProjectFile(project, covers_subfolders=True)))


def _images_of_repeat(folder: Path) -> Path | None:
    with suppress(FileError, LookupError, TypeError):
        if os.path.lexists(folder / IGNORE_MARK):
            project = parse_project(read_content(folder / PROJECT_FILE) or b"", folder).project
            return Path(os.path.normpath(folder / project.settings[REPEAT]["of"]))
    return None


def _record(source: Path) -> Path:
    key = hashlib.sha256(os.fsencode(source.resolve())).hexdigest()[:32]
    return platformdirs.user_data_path("aam-workbench", appauthor=False) / "label-folders" / f"{key}.json"


def _read_record(record: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(record.read_bytes()))
    return {}


def _described_by(folder: Path) -> Path | None:
    """The video or folder that a folder of nothing but ASF files describes, such as a command's results."""
    labels = sorted(folder.rglob("*.[aA][sS][fF]"))
    for label in labels:
        with suppress(FileError):
            host, depth = find_host(label, read_asf(label).host), len(label.relative_to(folder).parts)
            if depth == 1 and host.parent.resolve() == folder.resolve().parent:
                return folder.resolve().parent
            if not read_asf(label).origin.is_machine_output or depth > len(host.parents):
                return None
            is_alone = all(each.parent == folder and each.name.startswith(f"{host.stem}.") for each in labels)
            return host.resolve() if is_alone else host.resolve().parents[depth - 1]
    return None
