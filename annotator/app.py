"""The `annotator` command. Qt is imported only once the arguments and the system are known to be in order."""

from __future__ import annotations

import argparse
import gc
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

import sample_sets
from aamcore.support.errors import AamError
from annotator import checks, desktop

if TYPE_CHECKING:
    from annotator.qt import QtWidgets

SWITCH_INTERVAL = 0.0005
"""How long a job may keep the interpreter from the window. Python's own 5 ms is lost many times in one paint."""


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    if options.add_to_desktop:
        try:
            print(f"Wrote {desktop.install_entry()}")
        except (AamError, OSError) as error:
            return _refuse(str(error))
        return 0
    checks.mend_environment()
    if obstacle := checks.obstacle():
        return _refuse(obstacle)
    try:
        app = create_application()
    except ImportError as error:
        return _refuse(
            f"Qt cannot be loaded: {error}\nInstall it with `{sys.executable} -m pip install PyQt5==5.15.11`, or "
            "where that has no wheel, as on Linux for Arm, use the system's python3-pyqt5. `aamc` needs neither."
        )

    from annotator.jobs.threads import end_threads
    from annotator.shell.actions import main_window

    window = main_window()
    sys.excepthook = exception_hook(window.report_bug)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Every finished edit is on disk already.
    if options.sample:
        window.open_sample(options.sample)
    elif options.path:
        window.open(options.path)
    window.show()
    gc.freeze()
    status = app.exec()
    if not end_threads(0):  # The set is saved and closed, so a long computation is not worth waiting for.
        os._exit(status)
    return status


def create_application() -> QtWidgets.QApplication:
    from annotator import theme
    from annotator.qt import Qt, QtCore, QtGui, QtWidgets

    QtWidgets.QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
    QtWidgets.QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
    QtWidgets.QApplication.setAttribute(Qt.ApplicationAttribute.AA_DisableWindowContextHelpButton)
    QtWidgets.QApplication.setHighDpiScaleFactorRoundingPolicy(Qt.HighDpiScaleFactorRoundingPolicy.PassThrough)
    app = QtWidgets.QApplication([desktop.APP_ID])
    app.setApplicationName(desktop.APP_NAME)
    app.setDesktopFileName(desktop.APP_ID)
    app.setWindowIcon(QtGui.QIcon(str(desktop.ICON)))
    theme.apply()
    # Qt 5 is not told when the system's theme changes, but the user has to leave the workbench to change it.
    active = Qt.ApplicationState.ApplicationActive
    app.applicationStateChanged.connect(lambda state: theme.apply() if state == active else None)
    sys.setswitchinterval(SWITCH_INTERVAL)

    # Left to itself, the collector runs on whichever thread allocates, and Qt's objects must die on this one.
    gc.disable()
    collector = QtCore.QTimer(app)
    collector.timeout.connect(_collect_garbage)
    collector.start(500)
    return app


def exception_hook(
    show: Callable[[str, str], None],
) -> Callable[[type[BaseException], BaseException, TracebackType | None], None]:
    """Without one, PyQt5 aborts the process on any exception in a slot. `show` is given a summary and the details."""

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        print(details, file=sys.stderr)
        show(f"{kind.__name__}: {error}", details)

    return hook


def _collect_garbage() -> None:
    due = [
        age for age, (count, limit) in enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True)) if count > limit
    ]
    if due:
        gc.collect(max(due))


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="annotator",
        description="Label landmarks by hand, with a model that learns from each label.",
        epilog="Labels are saved beside the images as you work. In the window, ? lists the keys.",
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "path", nargs="?", type=Path, metavar="FOLDER|VIDEO", help="a folder of images, a video or an image stack"
    )
    what.add_argument(
        "--sample", choices=[sample.name for sample in sample_sets.SETS], help="open your own copy of a sample set"
    )
    what.add_argument("--add-to-desktop", action="store_true", help="list the workbench among a Linux desktop's apps")
    options = parser.parse_args(arguments)
    if options.path and not options.path.exists():
        parser.error(f"there is no folder or file called {options.path}")
    return options


def _refuse(reason: str) -> int:
    print(reason, file=sys.stderr)
    return 1
