"""The main window: a welcome page or one open video."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget

from boxtrail.assist.plan import TO_THE_END, Reach
from boxtrail.batch.review_list import list_at, listed_projects
from boxtrail.errors import BoxtrailError
from boxtrail.formats import format_by_suffix
from boxtrail.video.base import IMAGE_SUFFIXES
from boxtrail_app.window import dialogs, filling
from boxtrail_app.window.banner import Banner, Tone
from boxtrail_app.window.choices import Choices
from boxtrail_app.window.controls import Controls
from boxtrail_app.window.docks import Docks
from boxtrail_app.window.opening import Opened, open_work
from boxtrail_app.window.preferences import Preferences
from boxtrail_app.window.review.tour import Listing, Tour, read_listing
from boxtrail_app.window.session import Session
from boxtrail_app.window.settings_dialog import SettingsDialog
from boxtrail_app.window.status import StatusLine
from boxtrail_app.window.welcome import Welcome
from boxtrail_app.window.worker import Ending, Worker

if TYPE_CHECKING:
    from boxtrail_app.window.canvas import Canvas
    from boxtrail_app.window.workspace import Workspace

News = float | Opened | Listing


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self._preferences = Preferences()
        self.choices = Choices(self._preferences, self)
        self.choices.changed.connect(self._chosen)
        self.tour = Tour(self)
        self.tour.leaving.connect(self.open)
        self._opener = Worker(self)
        self.controls = Controls(self)
        self.controls.list_trackers(self.choices)
        self.docks: Docks = Docks(self, self.controls, self.tour)
        self.set_reach(TO_THE_END)
        self.welcome = Welcome([self.controls.actions[n] for n in ("open", "open_folder", "demo")])
        self.welcome.chosen.connect(self.open)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.banner, self.status = Banner(self._pages), StatusLine()
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 800)))
        self.close_video()

    @property
    def views(self) -> "Workspace":
        assert self.workspace, "only actions that need a video use it"
        return self.workspace

    @property
    def session(self) -> Session:
        return self.views.session

    @property
    def canvas(self) -> "Canvas":
        return self.views.canvas

    def open(self, path: Path, frame: int = 0) -> None:
        """What is open stays until the new video has loaded."""
        path = Path(os.path.abspath(path))
        if form := format_by_suffix(path):
            if self.workspace:
                dialogs.confirm_import(self, self.session, path, form)
            else:
                self.banner.tell(f"Open the video first, then import {path.name}.", Tone.WARNING)
            return
        if listing := list_at(path):
            self._open_list(listing)
            return
        path = path.parent if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file() else path
        if self.workspace and path in (self.session.video.path, self.session.project.path):
            return
        self._load(path, partial(open_work, path, frame))

    def close_video(self) -> None:
        if workspace := self.workspace:
            self.workspace = None
            for dialog in self.findChildren(QDialog):
                dialog.close()
            workspace.close_session()
            self._pages.removeWidget(workspace)
        self.tour.attend(None)
        self.docks.inspector.hide()
        self.docks.review.hide()
        self.banner.hide()
        self.welcome.list_recent(self._preferences.recent())
        self.setWindowTitle("Boxtrail")
        self._refresh()

    def stop(self) -> None:
        if self._opener.busy:
            self._opener.abandon()
            self._refresh()
        elif self.workspace:
            self.workspace.stop()

    def use_weights(self, path: Path) -> None:
        try:
            self.choices.use_weights(path)
        except BoxtrailError as error:
            self.banner.tell(str(error), Tone.ERROR)
        else:
            self.banner.tell(f"The tracker's weights now come from {path}.", Tone.NEWS)

    def ask_settings(self) -> None:
        SettingsDialog(self, self.choices.current, self.choices.choose).open()

    def set_reach(self, reach: Reach) -> None:
        self.reach: Reach = reach
        self.controls.show_reach(reach)
        if self.workspace:
            self.session.reach = reach

    def fill(self, everything: bool) -> None:
        filling.fill(self.session, everything)
        if self.session.runs.request and self.docks.inspector.isHidden():
            self.docks.show(self.docks.review)

    def step_review(self, direction: int) -> None:
        if not (self.session.playhead.held or self._opener.busy):
            self.docks.review.show()
            self.tour.step(direction)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self._opener.abandon()
        self.close_video()
        self._opener.finish()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()[:1]):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(Path(event.mimeData().urls()[0].toLocalFile()))

    def _chosen(self) -> None:
        self.controls.list_trackers(self.choices)
        if self.workspace:
            self.session.runs.choose(self.choices.current)

    def _open_list(self, path: Path) -> None:
        try:
            projects = listed_projects(path)
        except BoxtrailError as error:
            self.banner.tell(str(error), Tone.ERROR)
        else:
            self.close_video()  # Its project may be on the list, and is locked while open.
            self._load(path, partial(read_listing, projects))

    def _load(self, path: Path, work: Callable[[Callable[[News], None]], None]) -> None:
        self.banner.hide()
        self._opener.submit(work, partial(self._opening, path), self._opened)
        self._opening(path, 0.0)

    def _opening(self, path: Path, news: News) -> None:
        if isinstance(news, Opened):
            self._show(news)
        elif isinstance(news, Listing):
            self._preferences.add_recent(path)
            self.tour.start(news)
            if self.tour.items:
                self.docks.show(self.docks.review)
                self.tour.visit(0)
            self.banner.tell(*news.verdict())
        else:
            self.status.show_work(f"Opening {path.name}… Esc cancels.", news)

    def _opened(self, ending: Ending) -> None:
        if ending.error:
            self.banner.tell(ending.error, Tone.ERROR)
        self._refresh()

    def _show(self, opened: Opened) -> None:
        # pyqtgraph and OpenCV are slow to import, and the welcome page does without them.
        from boxtrail_app.window.workspace import Workspace

        left_over = (
            self.banner.label.text() if self.banner.isVisible() and not self.workspace else ""
        )
        self.close_video()
        session = Session(opened, self.choices.current, self)
        session.reach = self.reach
        self.tour.attend(session)
        self.docks.review.setVisible(self.tour.spans_clips)
        self.workspace = Workspace(session)
        self.docks.inspector.setWidget(self.workspace.inspector)
        self._pages.addWidget(self.workspace)
        self._pages.setCurrentWidget(self.workspace)
        self.canvas.setFocus()
        self.setWindowTitle(f"{opened.video.path.name} – Boxtrail")
        if not self.tour.spans_clips:
            self._preferences.add_recent(opened.path)
        playhead = session.playhead
        for signal in (session.edited, session.ranked, session.runs.changed, playhead.shown):
            signal.connect(self._refresh)
        playhead.steered.connect(self._refresh)
        playhead.shown.connect(self.docks.panel.mark_current)
        self.canvas.drawing_changed.connect(self._refresh)
        session.runs.refused.connect(self.choices.take_back)
        session.notice.connect(self.banner.tell)
        self.banner.tell(opened.video.damage or left_over, Tone.WARNING)
        self._chosen()
        self._refresh()

    def _refresh(self) -> None:
        self.controls.refresh()
        if self._opener.busy:
            return
        if self.workspace:
            self.status.show_session(self.session)
        else:
            self.status.show_work("Open a video to begin.", None)
