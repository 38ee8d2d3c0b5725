"""run.py's decisions, with the commands that it would start recorded instead of run."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import run
from annotator import checks


@pytest.fixture
def commands(tmp_path, monkeypatch):
    started = []

    def record(command, **options):
        started.append(" ".join(Path(word).name if isinstance(word, Path) else word for word in command))
        if "venv" in command:
            run.SCRIPTS.mkdir(parents=True)
            for name in "python", "pip":
                (run.SCRIPTS / name).touch()
        return 0

    (tmp_path / "setup.cfg").write_text("[metadata]")
    venv = tmp_path / ".venv"
    for name, path in {"ROOT": tmp_path, "VENV": venv, "SCRIPTS": venv / "bin", "PYTHON": venv / "bin/python"}.items():
        monkeypatch.setattr(run, name, path)
    monkeypatch.setattr(run, "SUFFIX", "")
    monkeypatch.setattr(subprocess, "run", record)
    monkeypatch.setattr(subprocess, "call", record)
    monkeypatch.setattr(checks, "missing_packages", lambda libraries: [])
    monkeypatch.setattr(checks, "has_display", lambda: True)
    return started


def test_it_installs_once_and_again_when_the_dependencies_change(commands):
    run.main([])
    assert commands[0].endswith("-m venv .venv")
    assert commands[1].endswith("--editable .")
    run.main([])
    assert commands[2:] == ["annotator --sample talking"] * 2
    (run.ROOT / "setup.cfg").write_text("[options]")
    run.main([])
    assert commands[4].endswith("--editable .")


def test_without_a_display_it_says_so_and_runs_the_demo(commands, monkeypatch, capsys):
    monkeypatch.setattr(checks, "has_display", lambda: False)
    run.main([])
    assert commands[-1] == "aamc demo"
    assert "no display" in capsys.readouterr().out


def test_the_tests_get_their_own_dependencies_and_any_further_arguments(commands):
    run.main([])
    run.main(["test", "-k", "asf"])
    assert commands[-2].endswith("--editable .[dev]")
    assert commands[-1].startswith("python -m pytest")
    assert commands[-1].endswith("-k asf")


@pytest.mark.skipif(os.name == "nt", reason="apt is for Linux")
def test_missing_libraries_are_installed_by_root_and_named_to_anyone_else(commands, monkeypatch):
    monkeypatch.setattr(checks, "missing_packages", lambda libraries: ["libgl1"])
    monkeypatch.setattr(shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match="sudo apt-get install -y libgl1"):
        run.main([])
    assert not commands
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    run.main([])
    assert commands[1] == "apt-get install -y -qq --no-install-recommends libgl1"
