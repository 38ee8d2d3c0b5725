"""The ASF files of a set, as they will be once every edit is written."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from aamcore.formats import LabelNote
from aamcore.labelset.host_matching import HostMatcher
from aamcore.labelset.instance import FIRST, Key
from aamcore.labelset.label_file import LabelFile
from aamcore.labelset.project import MOST_TRACKS, Project, folded
from aamcore.media import Frames, natural_key
from aamcore.shapes import Shape
from aamcore.support.errors import StorageError


@dataclass(frozen=True, eq=False)
class LabelFiles:
    frames: Frames
    folder: Path
    matcher: HostMatcher
    by_name: Mapping[str, LabelFile] = field(default_factory=dict)
    by_key: Mapping[Key, LabelFile] = field(default_factory=dict)
    """A file that is removed stays here without content, so that the instance's next label has the same name."""
    strays: Mapping[str, str] = field(default_factory=dict)
    """Why each of the other files is no instance's label."""

    def of(self, key: Key) -> LabelFile:
        """The instance's file, or the absence of one under the name that it would get."""
        if file := self.by_key.get(key):
            return file
        number = self.frames.frame_number(key.frame)
        long = self.frames.host_name(key.frame) + ("" if number is None else f".{number:04d}")
        for stem in (self.frames.stem(key.frame), long):
            name = f"{stem}.{key.track}.asf" if key.track else f"{stem}.asf"
            taken = self.by_name.get(name)
            is_free = taken is None or (taken.content is None and taken.key is None and not taken.unreadable)
            if is_free and (key.track == FIRST or self.matcher.looks_like_a_track(name, "")):
                return LabelFile(name, key)
        raise StorageError(self.folder / name, "is there already, and is not this image's label.")

    def holding(self, key: Key, shape: Shape | None, note: LabelNote) -> LabelFile:
        """The instance's file as it would be with this shape in it."""
        name = self.of(key).name
        if shape is None:
            return LabelFile(name, key)
        host = self.frames.host_name(key.frame)
        folder = posixpath.dirname(name)
        is_near = posixpath.dirname(host) in (folder, posixpath.dirname(folder))  # where readers look for a bare name
        host = posixpath.basename(host) if is_near else posixpath.relpath(f"/{host}", f"/{folder}")
        return LabelFile.holding(
            name, key, shape, self.frames.size(key.frame), host, self.note_for(name, key, host, note)
        )

    def note_for(self, name: str, key: Key | None, host: str, note: LabelNote) -> LabelNote:
        """The note, saying so if the file is the first track's although its name suggests another."""
        is_first = not (key and key.track) and self.matcher.looks_like_a_track(name, host)
        return note if note.first_track == is_first else replace(note, first_track=is_first)

    def with_files(self, files: Iterable[LabelFile]) -> LabelFiles:
        """With these, each of which says whose it is."""
        if not (new := list(files)):
            return self
        by_name, by_key = dict(self.by_name), dict(self.by_key)
        by_name.update((file.name, file) for file in new)
        by_key.update((file.key, file) for file in new if file.key)
        return replace(self, by_name=by_name, by_key=by_key)

    def with_found(self, files: Iterable[LabelFile], project: Project) -> LabelFiles:
        """With these from the disk. Where they compete, a label beats machine output, and then the closer match."""
        if not (found := list(files)):
            return self
        by_name, by_key, strays, claims = dict(self.by_name), dict(self.by_key), dict(self.strays), []
        for file in found:
            strays.pop(file.name, None)
            if self.matcher.is_namesakes(file.header.host):
                continue
            by_name[file.name] = file
            if file.content is None:
                if file.unreadable and self.folder / file.name != self.frames.path:
                    strays[file.name] = file.unreadable
            elif match := self.matcher.match(file.name, file.header, project):
                # Results in a folder of their own are not the set's: a label would later be written over them, there.
                if file.is_label or posixpath.dirname(file.name) == posixpath.dirname(
                    self.frames.host_name(match[0].frame)
                ):
                    claims.append((file.is_machine_output, match[1], match[0], file))
            elif file.is_label:
                strays[file.name] = f"{file.name}: its image or frame is not in this set."
        claims.sort(key=lambda claim: (claim[:2], natural_key(claim[3].name)))
        spellings = {folded(track.key): track.key for track in project.tracks}
        for _, _, key, file in claims:
            if key.track and len(spellings) >= MOST_TRACKS and folded(key.track) not in spellings:
                strays[file.name] = f"{file.name}: a set can have {MOST_TRACKS:,} tracks."
                continue
            key = Key(key.frame, spellings.setdefault(folded(key.track), key.track)) if key.track else key
            holder = by_key.get(key)
            if holder is None or holder.content is None or (holder.is_machine_output and file.is_label):
                if holder and holder.name != file.name:
                    by_name[holder.name] = replace(holder, key=None)
                by_name[file.name] = by_key[key] = LabelFile(file.name, key, file.content, file.header)
            elif file.is_label:
                strays[file.name] = f"{file.name}: {holder.name} is the label of {self.frames.name(key.frame)}."
        return replace(self, by_name=by_name, by_key=by_key, strays=strays)

    def has_lost_its_image(self, file: LabelFile, project: Project) -> bool:
        return file.is_label and self.matcher.match(file.name, file.header, project) is None
