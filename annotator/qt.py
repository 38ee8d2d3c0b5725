"""The one module that imports PyQt5. It does so first, so that pyqtgraph and qtpy choose the same binding."""

import os

from PyQt5 import QtCore, QtGui, QtSvg, QtWidgets, sip
from PyQt5.QtCore import Qt
from PyQt5.QtCore import pyqtSignal as Signal

os.environ["QT_API"] = "pyqt5"
os.environ["PYQTGRAPH_QT_LIB"] = "PyQt5"

import pyqtgraph as pg

pg.setConfigOptions(imageAxisOrder="row-major", mouseRateLimit=0, exitCleanup=False)

__all__ = ["Qt", "QtCore", "QtGui", "QtSvg", "QtWidgets", "Signal", "pg", "sip"]
