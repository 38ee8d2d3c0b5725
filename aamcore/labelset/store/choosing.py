"""Which scheme a set has. The labels are the truth, so a stored scheme counts only if they agree with it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from aamcore.formats import AsfFile, parse_asf
from aamcore.labelset.label_files import LabelFiles
from aamcore.labelset.project import Generation, Project, new_point_ids
from aamcore.support.errors import FileError

_VOTERS = 25
"""How many labels are parsed on opening, to find the set's layout."""


def sample_files(files: LabelFiles, *, machine_output: bool = False) -> list[AsfFile]:
    """Some of the labels, from all through the set, or else some of the machine output."""
    found = [
        file
        for _, file in sorted(files.by_key.items())
        if (file.is_machine_output if machine_output else file.is_label)
    ]
    sample = []
    for file in found[:: -(-len(found) // _VOTERS) or 1]:
        with suppress(FileError):
            sample.append(parse_asf(file.content or b"", file.name))
    return [asf for asf in sample if asf.relative.scheme.size]


def fits(project: Project, sample: Sequence[AsfFile]) -> bool:
    """Whether any of the labels has the project's scheme. With no labels, any scheme fits."""
    if not sample or project.scheme is None:
        return True
    scheme = project.scheme
    return any(asf.relative.scheme.layout == scheme.layout or _has_ids_among(asf, project) for asf in sample)


def have_ids_of(project: Project, sample: Iterable[AsfFile]) -> bool:
    return any(_has_ids_among(asf, project) for asf in sample)


def with_commonest_scheme(project: Project, sample: Sequence[AsfFile], last_ids: tuple[int, ...]) -> Project:
    """The project with the scheme of most of these files. Its ids are theirs, or else those of the last opening."""
    if not sample:
        return project
    [(layout, _)] = Counter(asf.relative.scheme.layout for asf in sample).most_common(1)
    alike = [asf for asf in sample if asf.relative.scheme.layout == layout]
    [(scheme, _)] = Counter(asf.relative.scheme for asf in alike).most_common(1)
    stated = Counter(asf.note.point_ids for asf in alike).most_common()
    options = (*(ids for ids, _ in stated), last_ids, new_point_ids(scheme.size))
    return replace(
        project, scheme=scheme, point_ids=next(ids for ids in options if len(set(ids)) == len(ids) == scheme.size)
    )


def generations_for(project: Project, stored: tuple[Generation, ...]) -> tuple[Generation, ...]:
    """The workspace's, unless the points were renumbered while another part of the study was open."""
    ids, last = project.point_ids, stored[-1].point_ids if stored else None
    if last == ids:
        return stored
    is_as_first_drawn = bool(ids) and ids == tuple(range(ids[0], ids[0] + len(ids)))
    if last and len(last) == len(ids) and is_as_first_drawn and set(last).isdisjoint(ids):  # only the ids are new
        return *stored[:-1], stored[-1]._replace(point_ids=ids)
    return (Generation.new(ids),)


def _has_ids_among(asf: AsfFile, project: Project) -> bool:
    ids = asf.note.point_ids
    return len(ids) == asf.relative.scheme.size <= len(project.point_ids) and not set(ids).isdisjoint(project.point_ids)
