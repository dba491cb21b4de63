"""Drives the real window, and answers its real dialogs, as a person would."""

import threading
import time
from collections import deque
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QEventLoop, QItemSelection, QItemSelectionModel, QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QListView, QMessageBox, QWidget

from gui.main_window import MainWindow
from gui.state.jobs import Jobs
from gui.widgets import dialogs
from gui.widgets.canvas import Canvas

Button = QMessageBox.StandardButton


class SlowJobs(Jobs):
    """While the gate is shut, every job is as slow as the test likes."""

    def __init__(self):
        super().__init__(dialogs.is_open)
        self.gate = threading.Event()
        self.gate.set()

    def start(self, job, after):
        work = job.work

        def behind_the_gate(progress):
            while not self.gate.wait(0.002):
                progress(0)
            return work(progress)

        job.work = behind_the_gate
        return super().start(job, after)


class User:
    def __init__(self, sees_plots=True):
        """Drawing the Training tab's plots takes a third of most tests' time."""
        self.sees_plots = sees_plots
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        self.answers, self.told, self.surprises = deque(), [], []
        self._watch = QTimer(interval=2)
        self._watch.timeout.connect(self._answer)
        self._watch.start()
        self.improvise = None
        """Answers any dialog that no answer was prepared for."""
        self.window = None
        self.start_again()

    def start_again(self):
        if self.window:
            self.window.deleteLater()
        self.window = MainWindow(SlowJobs())
        self.bench = self.window.bench
        self.window.resize(1366, 740)
        self.show_plots(self.sees_plots)
        self.window.show()
        self.window.activateWindow()
        self.table = self.window.findChild(QWidget, "data_table")
        self.timeline = self.window.findChild(QWidget, "timeline")
        self.wait()

    def show_plots(self, are_shown):
        for card in self.window.tabs.pages["training"].cards:
            card.setVisible(are_shown)

    def leave(self):
        if self.window is None:
            return
        self.answers = deque([Button.Discard] * 2)
        self.window.jobs.gate.set()
        self.window.close()
        self.wait(lambda: not self.window.isVisible())
        self._watch.stop()
        self.window.deleteLater()
        self.window = None
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def formula(self):
        return self.window.findChild(QWidget, "formula").toPlainText()

    @property
    def verdict(self):
        return self.window.result.verdict.text()

    def cell(self, row, column):
        return self.table.model().index(row, column).data()

    def cells(self):
        return [list(row) for row in self.bench.table.grid().fill_null("").iter_rows()]

    def command(self, name):
        return self.window.findChild(QAction, name)

    def commands(self):
        return list(self.window.commands.named.values())

    def do(self, name, *answers, wait=True):
        """Trigger a command, and give these answers to the dialogs that it opens."""
        self.answers += answers
        self.command(name).trigger()
        if wait:
            self.wait()

    def open(self, path, *answers):
        self.do("open", path, *answers)

    def train(self):
        self.do("train", wait=False)
        self.do("skip")

    def tab(self, name):
        self.do(f"tab_{name}")
        return self.window.tabs.pages[name]

    def click(self, widget, *answers, at=None):
        self.answers += answers
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or QPoint(8, widget.height() // 2))
        self.wait()

    def type_in_cell(self, row, column, text, finish=True):
        self.table.setFocus()
        self.table.go_to(row, column)
        QTest.keyClick(self.table, Qt.Key.Key_F2)
        editor = self.table.indexWidget(self.table.currentIndex())
        editor.selectAll()
        editor.insert(text)
        if finish:
            QTest.keyClick(editor, Qt.Key.Key_Return)
            self.wait()

    def set(self, name, text, wait=True):
        entry = self.window.findChild(QLineEdit, name)
        entry.selectAll()
        entry.insert(text)
        QTest.keyClick(entry, Qt.Key.Key_Return)
        if wait:
            self.wait()

    def select(self, top, left, bottom, right):
        self.table.go_to(top, left)
        block = QItemSelection(self.table.model().index(top, left), self.table.model().index(bottom, right))
        self.table.selectionModel().select(block, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def point_of(self, card, x, y):
        across, up = card.plot.ax.transData.transform((x, y)) / card.canvas.device_pixel_ratio
        return QPoint(round(across), round(card.canvas.height() - up))

    def wait(self, until=None, seconds=60):
        """Until nothing is being worked out or drawn. Playback may go on."""
        until = until or self.is_idle
        end, calm = time.monotonic() + seconds, 0
        while calm < 2:
            assert time.monotonic() < end, "the window never came to rest"
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            calm = calm + 1 if until() else 0
            if not calm:
                self.idle(1)

    def idle(self, milliseconds):
        """Run the event loop. Unlike QTest.qWait, this lets Python threads run meanwhile."""
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    @contextmanager
    def slowly(self):
        """No job ends within the block, so nothing in it waits for one."""
        self.window.jobs.gate.clear()
        yield
        self.window.jobs.gate.set()
        self.wait()

    def let_jobs_end(self):
        """From inside a dialog, where some of them have to keep their answers."""
        jobs = self.window.jobs
        jobs.gate.set()
        self.wait(lambda: all(job.future.done() for job in jobs.running))

    def is_idle(self):
        jobs = self.window.jobs
        busy = self.window.settings.basic.is_following_slider or (jobs.gate.is_set() and not jobs.is_idle)
        return not busy and not any(canvas.waiting for canvas in self.window.findChildren(Canvas))

    def _answer(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or dialog.property("answered"):
            return
        dialog.setProperty("answered", True)
        said = dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle()
        self.told.append(said)
        if self.improvise and not self.answers:
            self.answers.append(self.improvise(dialog))
        if not self.answers:
            self.surprises.append(said)
            dialog.reject()
            return
        answer = self.answers.popleft()
        if answer is None:
            dialog.reject()
        else:
            try:
                answer(dialog) if callable(answer) else self.reply(dialog, answer)
            except Exception:
                dialog.reject()  # Left open, it would hold the test for ever.
                raise

    def reply(self, dialog, answer):
        if isinstance(dialog, QFileDialog):
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
            dialog.findChild(QListView, "listView").clearSelection()  # As typing does.
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
            dialog.accept()
        elif isinstance(dialog, QMessageBox) and isinstance(answer, str):
            next(button for button in dialog.buttons() if button.text() == answer).click()
        elif isinstance(dialog, QMessageBox):
            dialog.button(answer).click()
        else:
            dialog.setTextValue(answer)
            dialog.accept()
