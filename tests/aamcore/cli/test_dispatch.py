import io
import json
import os
import subprocess
import sys

import pytest

from aamc import COMMANDS, main
from aamcore.cli.console import Console


def test_help_imports_nothing_heavy():
    code = "import sys; from aamc import main; main(['--help']); print({'numpy', 'cv2', 'tqdm'} & set(sys.modules))"
    lines = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines[0].startswith("usage: aamc") and lines[-1] == "set()"


@pytest.mark.parametrize("command", [c for c in COMMANDS if c.module], ids=lambda command: command.name)
def test_each_command_has_help_with_an_example(command, capsys):
    assert main([*(command.mode or command.name).split(), "-help"]) == 0
    text = capsys.readouterr().out
    assert text.startswith(f"usage: aamc {command.name}")
    assert f"aamc {command.name}" in text.partition("example:")[2]


def test_the_thesis_modes_are_all_there_and_full_describes_them(capsys):
    assert {command.mode for command in COMMANDS} - {""} == {*"bcemrstwd", "sm"}
    assert main(["-full"]) == 0
    assert capsys.readouterr().out.count("example:") == sum(bool(command.module) for command in COMMANDS)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["biuld"], 2, "did you mean build"),
        (["views", "biuld"], 2, "build?). See `aamc views --help`"),
        (["info"], 2, "aamc info --help"),
        (["info", "no\nne.amf"], 1, "ne.amf"),
    ],
)
def test_an_error_is_one_line(words, status, message, capsys):
    assert main(words) == status
    out, error = capsys.readouterr()
    assert not out and error.count("\n") == 1 and message in error


def test_debug_reports_versions(capsys):
    assert main(["d", "--json"]) == 0
    assert {"python", "aam-workbench", "numpy"} <= json.loads(capsys.readouterr().out).keys()


def test_help_can_be_piped_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["modes", "--help"]) == 0
    assert b"3\\u03c3" in sys.stdout.buffer.getvalue()


def test_json_has_no_nan_and_names_cannot_steer_the_terminal(capsys):
    console = Console()
    console.warn("a\x1b[2J\udcff.png")
    console.json = True
    console.say("chatter")
    console.report({"error": float("nan")}, "")
    out, error = capsys.readouterr()
    assert json.loads(out) == {"error": None}
    assert error == "aamc: a\\x1b[2J\\udcff.png\n"


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(monkeypatch):
    import termios
    import time

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with os.fdopen(theirs, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        with Console() as console:
            for _ in console.progress.over(range(2), "Waiting"):
                time.sleep(0.2)
        print(file=terminal, flush=True)
        assert b"Waiting: " in os.read(ours, 4096)
    os.close(ours)
