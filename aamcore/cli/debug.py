"""Report versions and the environment. Paste this into a bug report."""

from __future__ import annotations

import os
import platform
import re
import sys
from argparse import ArgumentParser, Namespace
from importlib import metadata

from aamcore.cli.console import Console
from aamcore.cli.options import add_json

EXAMPLE = "aamc debug"

_DISTRIBUTION = "aam-workbench"
_VARIABLES = ("QT_QPA_PLATFORM", "QT_SCALE_FACTOR", "XDG_SESSION_TYPE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")


def add_arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    needs = [need for need in metadata.requires(_DISTRIBUTION) or [] if "extra ==" not in need]
    packages = [_DISTRIBUTION, *(re.split(r"[^\w.-]", need)[0] for need in needs)]
    facts = {
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "system": platform.platform(),
        "cores": os.cpu_count(),
        "file names": sys.getfilesystemencoding(),
        **{package: _version(package) for package in packages},
        **{name: os.environ[name] for name in _VARIABLES if name in os.environ},
    }
    console.report(facts, "\n".join(f"{name:24}{value}" for name, value in facts.items()))


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"
