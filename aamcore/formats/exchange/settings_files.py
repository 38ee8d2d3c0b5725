"""The YAML file that describes a project's annotation files, from their folder or one above."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from aamcore.formats.exchange.records import Export, Source
from aamcore.formats.text_file import decoded, read_bytes
from aamcore.support.errors import FileError

_FOLDERS_UP = 4
_MOST_FILES = 20


def settings_for(source: Source, key: str) -> dict[str, Any]:
    """The nearest settings that have this key, with every value as text. Empty if there are none."""
    known = source.findings.companions
    for folder in source.path.absolute().parents[:_FOLDERS_UP]:
        if (folder, key) not in known:
            candidates = (_load(path) for path in sorted(folder.glob("*.y*ml"))[:_MOST_FILES])
            known[folder, key] = next((settings for settings in candidates if key in settings), {})
        if known[folder, key]:
            return dict(known[folder, key])
    return {}


def words_in(value: Any) -> list[str]:
    """A setting as a list of text. Empty if it is anything else."""
    return value if isinstance(value, list) and all(isinstance(word, str) for word in value) else []


def write_settings(export: Export, name: str, settings: dict[str, Any]) -> None:
    import yaml

    # Escaped to ASCII, since these tools open the file in the system's own encoding.
    export.write(name, yaml.safe_dump(settings, sort_keys=False, default_flow_style=None).splitlines())


def _load(path: Path) -> dict[str, Any]:
    import yaml

    try:
        text = decoded(read_bytes(path, most_megabytes=1))
        settings = yaml.load(text, yaml.BaseLoader)  # it makes only text, lists and dicts
    except (FileError, yaml.YAMLError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}
