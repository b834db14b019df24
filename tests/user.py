"""Drives the real window with mouse and key events, as a user does."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from boxtrail_app.window.application import start
from boxtrail_app.window.files.exporting import ExportDialog

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, qtbot, path=None):
        self._qtbot = qtbot
        _, self.window = start(path)
        self.window.resize(1280, 720)
        self.activate()

    @property
    def session(self):
        return self.window.session

    @property
    def track(self):
        return self.session.track

    @property
    def notice(self):
        return self.window.banner.label.text() if self.window.banner.isVisible() else ""

    def activate(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def wait_for_video(self):
        self.wait(lambda: self.window.workspace and self.window.canvas.isVisible())
        QApplication.processEvents()
        return self

    def wait_for_run(self):
        self.wait(lambda: not (self.session.runs.request or self.session.transfers.busy))
        self.wait_for_frame()

    def wait_for_frame(self):
        self.wait(lambda: self.session.playhead.frame == self.session.playhead.wanted)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.window, QKeySequence(key))

    def go_to(self, frame):
        timeline = self.window.workspace.timeline
        QTest.mouseClick(timeline, LEFT, pos=QPoint(round(timeline.x_of(frame)), 10))
        self.wait(lambda: self.session.playhead.frame == frame)

    def on_screen(self, x, y):
        view = self.window.canvas.view
        return QPoint(round(x * view.zoom + view.x), round(y * view.zoom + view.y))

    def drag(self, start, end, button=LEFT, meanwhile=lambda: None):
        """From one point of the picture to another."""
        canvas, start, end = self.window.canvas, self.on_screen(*start), self.on_screen(*end)
        QTest.mousePress(canvas, button, pos=start)
        QTest.mouseMove(canvas, (start + end) / 2)
        meanwhile()
        QTest.mouseMove(canvas, end)
        QTest.mouseRelease(canvas, button, pos=end)

    def draw(self, box, new=False):
        self.press("N" if new else "Shift+N")
        self.drag((box.x, box.y), (box.right, box.bottom))

    def scroll(self, point, notches):
        at, nothing = QPointF(self.on_screen(*point)), Qt.MouseButton.NoButton
        keys, phase = Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(at, at, QPoint(), QPoint(0, 120 * notches), nothing, keys, phase, False)
        QApplication.sendEvent(self.window.canvas, event)

    def choose_file(self, keys, path):
        self.press(*keys.split())
        [dialog] = [d for d in self.window.findChildren(QFileDialog) if d.isVisible()]
        field = dialog.findChild(QLineEdit)
        field.setText(str(path))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.window.activateWindow()
        self.wait(lambda: self.window.isActiveWindow() or QApplication.activeModalWidget())

    def dialog(self, kind):
        self.wait(lambda: any(each.isVisible() for each in self.window.findChildren(kind)))
        [dialog] = [each for each in self.window.findChildren(kind) if each.isVisible()]
        return dialog

    def answer(self, word):
        [button] = [b for b in self.dialog(QMessageBox).buttons() if b.text().startswith(word)]
        QTest.mouseClick(button, LEFT)

    def import_file(self, path, *answers):
        self.choose_file("Ctrl+I", path)
        for word in answers:
            self.answer(word)
        self.wait_for_run()
        self.activate()

    def export(self, path, form=None, images=False):
        """Does not wait for it."""
        self.press("Ctrl+E")
        dialog = self.dialog(ExportDialog)
        if form:
            dialog.format.setCurrentIndex(dialog.format.findData(form))
        dialog.place.setText(str(path))
        dialog.images.setChecked(images)
        QTest.keyClick(dialog.place, Qt.Key.Key_Return)
        self.activate()
