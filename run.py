#!/usr/bin/env python3
"""Set up AAM Workbench in .venv, then run it.

python3 run.py                 open the workbench on the sample clip; with no display, run `aamc demo`
python3 run.py test [ARG ...]  run the tests offscreen; any further arguments go to pytest
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("AAM Workbench needs Python 3.11 or later, and this is " + sys.version.split()[0] + ".")

import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from annotator import checks

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
SUFFIX = ".exe" if os.name == "nt" else ""
PYTHON = SCRIPTS / f"python{SUFFIX}"


def run(*command: str | Path, **environment: str) -> None:
    subprocess.run(command, check=True, cwd=ROOT, env=os.environ | environment)


def install_system_packages(packages: list[str]) -> None:
    if not packages:
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        sys.exit(checks.apt_advice(packages) + "\nThen run this again.")
    print("Installing", *packages, flush=True)
    run("apt-get", "update", "-qq")
    run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages, DEBIAN_FRONTEND="noninteractive")


def set_up(libraries: dict[str, str], *, for_tests: bool = False) -> None:
    """Do whatever is still to do, which after the first time is nothing."""
    needs_venv = not (PYTHON.exists() and (SCRIPTS / f"pip{SUFFIX}").exists())
    packages = checks.missing_packages(libraries)
    if needs_venv and not importlib.util.find_spec("ensurepip"):  # Debian ships it apart from Python.
        packages.append(f"python3.{sys.version_info.minor}-venv")
    install_system_packages(packages)
    if needs_venv:
        print("Making", VENV, flush=True)
        run(sys.executable, "-m", "venv", VENV)

    # The folder is part of the digest because an editable install, and its scripts, name it.
    digest = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "setup.cfg").read_bytes()).hexdigest()
    stamp, stamp_with_tests = VENV / "installed", VENV / "installed-dev"
    wanted = stamp_with_tests if for_tests else stamp
    if needs_venv or not wanted.exists() or wanted.read_text() != digest:
        print("Installing the workbench and what it depends on. The first time takes a minute or two.", flush=True)
        target = ".[dev]" if for_tests else "."
        run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target)
        for each in stamp, wanted:
            each.write_text(digest)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        set_up(checks.OFFSCREEN_LIBRARIES, for_tests=True)
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "OPENBLAS_NUM_THREADS": "1"}
        workers = ["--numprocesses=auto", "--maxprocesses=4"]
        return subprocess.call([PYTHON, "-m", "pytest", *workers, *arguments[1:]], cwd=ROOT, env=environment)
    if arguments:
        print(__doc__)
        return 0 if arguments[0] in ("-h", "--help") else 2
    if checks.has_display():
        set_up(checks.WINDOW_LIBRARIES)
        return subprocess.call([SCRIPTS / "annotator", "--sample", "talking"])
    print("There is no display, so the window cannot open. Running `aamc demo` instead.", flush=True)
    set_up({})
    return subprocess.call([SCRIPTS / "aamc", "demo"])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up stopped, because this failed: {shlex.join(map(str, error.cmd))}")
    except KeyboardInterrupt:
        sys.exit(130)
