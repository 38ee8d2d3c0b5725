"""The tables of each version of the workspace, and the steps from one version to the next."""

from __future__ import annotations

import json
import sqlite3
from os import fsdecode
from typing import Any

from aamcore.formats import format_runs
from aamcore.labelset.project import BASE_MODEL, MODEL_SETTINGS, Generation, new_point_ids
from aamcore.shapes import Scheme, SchemeChange
from aamcore.support.migrations import Migrations, current_version

MOVING_OUT = "moving out"
"""The setting that holds what a person decided in an old workspace, until the first edit puts it into visible files."""

# Names of frames and files are bytes, since a file's name need not be valid text.
_SETTINGS = "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)"
_JOURNAL = "CREATE TABLE journal (number INTEGER PRIMARY KEY, file BLOB NOT NULL, before BLOB, after BLOB)"
TABLES = {
    1: (
        _SETTINGS,
        _JOURNAL,
        "CREATE TABLE work (frame BLOB PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE proposals (frame BLOB PRIMARY KEY, generation INTEGER NOT NULL, lost INTEGER NOT NULL,"
        " confidence REAL, provisional INTEGER NOT NULL, points BLOB NOT NULL)",
        "CREATE INDEX proposal_summary ON proposals (frame, generation, lost, confidence, provisional)",
        "CREATE TABLE history (frame BLOB NOT NULL, content BLOB, time REAL NOT NULL, cause TEXT NOT NULL,"
        " generation INTEGER NOT NULL)",
        "CREATE INDEX history_by_frame ON history (frame)",
    ),
    2: (
        _SETTINGS,
        _JOURNAL,
        "CREATE TABLE work (frame BLOB NOT NULL, track TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (frame, track))",
        "CREATE TABLE proposals (frame BLOB NOT NULL, track TEXT NOT NULL, generation INTEGER NOT NULL,"
        " lost INTEGER NOT NULL, confidence REAL, provisional INTEGER NOT NULL, stale INTEGER NOT NULL,"
        " identity_in_doubt INTEGER NOT NULL, lowest_score REAL, points BLOB NOT NULL, scores BLOB,"
        " PRIMARY KEY (frame, track))",
        "CREATE INDEX proposal_summary ON proposals"
        " (frame, track, generation, lost, confidence, provisional, stale, identity_in_doubt, lowest_score)",
        "CREATE TABLE history (frame BLOB NOT NULL, track TEXT NOT NULL, content BLOB, time REAL NOT NULL,"
        " cause TEXT NOT NULL, point_ids TEXT NOT NULL)",
        "CREATE INDEX history_by_frame ON history (frame)",
    ),
}

_TPS_COLUMNS = {"SCALE": "scale", "ID": "tps_id", "CURVES": "tps_curves", "COMMENT": "tps_comment"}


def _give_tracks_and_point_ids(database: sqlite3.Connection) -> sqlite3.Connection:
    settings = {key: json.loads(value) for key, value in database.execute("SELECT key, value FROM settings")}
    scheme = settings.pop("scheme", None)
    generations = _with_point_ids(
        settings.pop("generations", None) or [], Scheme.from_json(scheme) if scheme else Scheme()
    )
    work, cells = _split_marks(database.execute("SELECT frame, value FROM work").fetchall())
    for name, extras in settings.pop("view.imported", {}).items():
        cells.setdefault(name, {}).update({_TPS_COLUMNS[key]: str(text) for key, text in extras.items()})
    ids = {generation.number: format_runs(generation.point_ids) for generation in generations}
    base, anchor = settings.pop("view.base model", None), settings.pop("anchor", None)
    base = base and {"name": base["name"], "file": base["copy"], "point_ids": ids.get(anchor, "")}
    chosen = {MODEL_SETTINGS: settings.pop("view.model settings", None), BASE_MODEL: base}
    decided = {name: value for name, value in chosen.items() if value}
    settings[MOVING_OUT] = {"scheme": scheme, "cells": cells, "settings": decided}
    settings["generations"] = [
        (number, format_runs(ids), change and change.to_json()) for number, ids, change in generations
    ]

    for statement in (
        "DROP INDEX proposal_summary",
        "DROP INDEX history_by_frame",
        "DROP TABLE work",
        "DELETE FROM settings",
    ):
        database.execute(statement)
    for table in "proposals", "history":
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in TABLES[2][2:]:
        database.execute(statement)
    database.create_function("ids_of", 1, lambda number: ids.get(number, ""))
    database.executemany(
        "INSERT INTO settings VALUES (?, ?)", [(key, json.dumps(value)) for key, value in settings.items()]
    )
    database.executemany("INSERT INTO work VALUES (?, '', ?)", work)
    for statement in (
        "INSERT INTO proposals SELECT frame, '', generation, lost, confidence, provisional, 0, 0, NULL, points, NULL"
        " FROM old_proposals",
        "INSERT INTO history SELECT frame, '', content, time, cause, ids_of(generation)"
        " FROM old_history ORDER BY rowid",
        "DROP TABLE old_proposals",
        "DROP TABLE old_history",
    ):
        database.execute(statement)
    return database


def _with_point_ids(stored: list[Any], scheme: Scheme) -> list[Generation]:
    changes = [SchemeChange.from_json(change) for _, change in stored[1:]]
    first = changes[0].before.scheme if changes else scheme
    generations = [Generation.new(new_point_ids(first.size))]
    for change in changes:
        generations.append(generations[-1].followed_by(change))
    return [each._replace(number=int(number)) for each, (number, _) in zip(generations, stored, strict=False)]


def _split_marks(rows: list[tuple[bytes, str]]) -> tuple[list[tuple[bytes, str]], dict[str, dict[str, str]]]:
    """Version 1's marks hold an instance's review, which stays, and its frame's marks and attributes, which leave."""
    work, cells = [], {}
    for frame, text in rows:
        fields = json.loads(text)
        marks = fields.pop("marks", {})
        fields["review"] = {name: marks[name] for name in ("unusual", "corrections", "turn") if marks.get(name)}
        work.append((frame, json.dumps(fields)))
        row = {name: "yes" for name in ("excluded", "half_done") if marks.get(name)}
        row |= {name: str(marks[name]) for name in ("note", "person", "angle") if marks.get(name) not in (None, "")}
        if row:
            cells[fsdecode(frame)] = row
    return work, cells


MIGRATIONS: Migrations[sqlite3.Connection] = (_give_tracks_and_point_ids,)
VERSION = current_version(MIGRATIONS)
