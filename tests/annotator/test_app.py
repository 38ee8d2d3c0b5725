import configparser
import os
import shlex
import subprocess
import sys

import pytest

from annotator import app, checks

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems bring what Qt needs")


@pytest.fixture
def no_display(monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM":
        monkeypatch.delenv(name, raising=False)


def test_help_needs_neither_a_display_nor_qt(no_display):
    command = [sys.executable, "-X", "importtime", "-m", "annotator", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "FOLDER|VIDEO" in done.stdout
    assert "PyQt5" not in done.stderr


def test_a_path_that_is_not_there_is_named(tmp_path, capsys):
    with pytest.raises(SystemExit):
        app.main([str(tmp_path / "gone.mp4")])
    assert "gone.mp4" in capsys.readouterr().err


@linux_only
def test_no_display_is_explained(no_display, capsys):
    assert app.main([]) == 1
    assert "no display" in capsys.readouterr().err


@linux_only
def test_a_missing_xcb_library_is_answered_with_the_line_that_installs_it(no_display, monkeypatch, capsys):
    monkeypatch.setattr(checks, "has_display", lambda: True)
    monkeypatch.setattr(checks, "_load", lambda library: library != "libxcb-xinerama.so.0")
    assert app.main([]) == 1
    assert "apt-get install -y libxcb-xinerama0\n" in capsys.readouterr().err


def test_the_plugins_of_opencvs_own_qt_are_not_used(monkeypatch, tmp_path):
    monkeypatch.setenv("QT_QPA_PLATFORM_PLUGIN_PATH", str(tmp_path / "cv2" / "qt" / "plugins"))
    monkeypatch.setenv("QT_QPA_FONTDIR", str(tmp_path / "fonts"))
    checks.mend_environment()
    assert "QT_QPA_PLATFORM_PLUGIN_PATH" not in os.environ
    assert "QT_QPA_FONTDIR" in os.environ


def test_qt_starts_before_opencv_can_redirect_it_and_survives_what_a_real_window_asks_of_it():
    script = (
        "import sys, annotator.app as a; app = a.create_application(); "
        "assert 'cv2' not in sys.modules; assert app.arguments() == ['aam-workbench']"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@linux_only
def test_the_desktop_entry_starts_this_python_wherever_it_lies(own_home, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/opt/my tools/100%/python")
    assert app.main(["--add-to-desktop"]) == 0
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(own_home / "data/applications/aam-workbench.desktop")
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == ["/opt/my tools/100%%/python", "-m", "annotator", "%f"]
    assert list((own_home / "data/icons").rglob(entry["Desktop Entry"]["Icon"] + ".svg"))


BUSY_AT_EXIT = """
import cv2, numpy, threading
from annotator import app
from annotator.jobs import JobRunner
from annotator.qt import QtCore, QtWidgets

def work(progress):
    began.set()
    while not (heeds_cancel and progress.cancelled):
        cv2.GaussianBlur(numpy.zeros((600, 600), "f4"), (0, 0), 1)

def quit_while_busy(qt):
    jobs.append(JobRunner())
    jobs[0].run("Blurring", work)
    began.wait()
    return 0

began, jobs = threading.Event(), []
QtWidgets.QApplication.exec = quit_while_busy
"""


@pytest.mark.parametrize(
    "ending",
    [
        "heeds_cancel = False; raise SystemExit(app.main([]))",
        "heeds_cancel = True; qt = app.create_application(); quit_while_busy(qt)",
    ],
)
def test_a_job_that_is_inside_opencv_at_exit_does_not_crash_the_process(ending):
    assert subprocess.run([sys.executable, "-c", BUSY_AT_EXIT + ending], timeout=120).returncode == 0
