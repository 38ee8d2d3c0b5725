"""Preferences that outlive a run. Each is declared beside the code that uses it."""

from __future__ import annotations

import json
from copy import copy
from dataclasses import dataclass
from typing import Generic, TypeVar

import platformdirs

from annotator.desktop import APP_ID
from annotator.qt import QtCore

VERSION = 1

Value = TypeVar("Value")


@dataclass(frozen=True)
class Setting(Generic[Value]):
    """One preference, of any type that JSON holds. A stored value of another type counts as unset."""

    key: str
    default: Value

    def get(self) -> Value:
        try:
            stored: Value = json.loads(_file().value(self.key))
        except (TypeError, ValueError):
            return copy(self.default)
        return stored if type(stored) is type(self.default) else copy(self.default)

    def set(self, value: Value) -> None:
        file = _file()
        file.setValue("version", VERSION)
        file.setValue(self.key, json.dumps(value))


def _file() -> QtCore.QSettings:
    path = platformdirs.user_config_path(APP_ID, appauthor=False) / "settings.ini"
    return QtCore.QSettings(str(path), QtCore.QSettings.Format.IniFormat)
