"""The main window: a welcome page or one open video."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget

from boxtrail.assist.plan import TO_THE_END, Reach
from boxtrail.batch.review_list import list_at, listed_projects
from boxtrail.errors import BoxtrailError, UnlinkedError
from boxtrail.video import Picture
from boxtrail_app.window import dialogs
from boxtrail_app.window.banner import Banner, Tone
from boxtrail_app.window.choices import Choices
from boxtrail_app.window.controls import Controls
from boxtrail_app.window.docks import Docks
from boxtrail_app.window.files import importing
from boxtrail_app.window.opener import Opener
from boxtrail_app.window.opening import Opened, video_at
from boxtrail_app.window.preferences import Preferences
from boxtrail_app.window.preview import Preview
from boxtrail_app.window.review.tour import Listing, Tour
from boxtrail_app.window.session import Session
from boxtrail_app.window.status import StatusLine
from boxtrail_app.window.welcome import Welcome

if TYPE_CHECKING:
    from boxtrail_app.window.canvas.widget import Canvas
    from boxtrail_app.window.workspace import Workspace

OBJECT_TOOLS = "new", "split", "merge", "swap", "delete"


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.preferences: Preferences = preferences
        self.choices = Choices(preferences, self)
        self.choices.changed.connect(self._chosen)
        self.tour: Tour = Tour(self)
        self.opener: Opener = Opener(self)
        self.tour.leaving.connect(self.open)
        self.controls: Controls = Controls(self)
        self.controls.list_trackers(self.choices)
        self.docks: Docks = Docks(self, self.controls, self.tour)
        self.set_reach(TO_THE_END)
        self.welcome = Welcome([self.controls.actions[n] for n in ("open", "open_folder", "demo")])
        self.welcome.chosen.connect(self.open)
        self._pages, self.preview = QStackedWidget(), Preview()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.preview)
        self.setCentralWidget(self._pages)
        self.banner, self.status = Banner(self._pages), StatusLine()
        self.setStatusBar(self.status)
        self.opener.advanced.connect(self.status.show_stoppable)
        self.opener.previewed.connect(self._show_first_frame)
        self.opener.opened.connect(self._show)
        self.opener.listed.connect(self._show_list)
        self.opener.unlinked.connect(self._offer_relink)
        self.opener.ended.connect(self._opening_ended)
        self.setAcceptDrops(True)
        if not self.restoreGeometry(preferences.layout("window")):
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
        path = video_at(Path(os.path.abspath(path)))
        self.banner.hide()
        if path.suffix.lower() in importing.SUFFIXES and self.workspace:
            importing.start(self.session, self, path)
        elif path.suffix.lower() in importing.SUFFIXES:
            self.banner.tell(f"Open the video first, then import {path.name}.", Tone.WARNING)
        elif listing := list_at(path):
            self._open_list(listing)
        elif not (self.workspace and path in (self.session.video.path, self.session.project.path)):
            self.opener.open(path, frame, self.preferences.recent())

    def close_video(self) -> None:
        if workspace := self.workspace:
            self.preferences.set_layout(docks=self.saveState(), views=workspace.saveState())
            self.workspace = None
            for dialog in self.findChildren(QDialog):
                dialog.close()
            workspace.close_session()
            self._pages.removeWidget(workspace)
        self._pages.setCurrentWidget(self.welcome)
        self.tour.attend(None)
        self.docks.hide()
        self.banner.hide()
        self.welcome.list_recent(self.preferences.recent())
        self.setWindowTitle("Boxtrail")
        self._refresh()

    def stop(self) -> None:
        if self.opener.busy:
            self.opener.abandon()
        elif self.workspace:
            self.workspace.stop()

    def set_reach(self, reach: Reach) -> None:
        self.reach: Reach = reach
        self.controls.show_reach(reach)
        if self.workspace:
            self.session.reach = reach

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.set_layout(window=self.saveGeometry())
        self.hide()
        self.opener.close()
        self.close_video()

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
            self.opener.open_list(path, projects)

    def _show_list(self, path: Path, listing: Listing) -> None:
        self.preferences.add_recent(path)
        self.tour.start(listing)
        if self.tour.items:
            self.tour.visit(0)
        self.banner.tell(*listing.verdict())

    def _show_first_frame(self, picture: Picture) -> None:
        self.preview.take(picture)
        self._pages.setCurrentWidget(self.preview)
        self._refresh()

    def _offer_relink(self, error: UnlinkedError) -> None:
        title, relink = (
            "The video, or one of its images",
            partial(self.opener.relink, error.project),
        )
        ask = partial(
            dialogs.ask_file, self, title, ["All files (*)"], relink, error.project.parent
        )
        self.banner.tell(str(error), Tone.ERROR, ("Find the video…", ask))

    def _opening_ended(self, error: str) -> None:
        self._pages.setCurrentWidget(self.workspace or self.welcome)
        self.banner.raise_()
        if error:
            self.banner.tell(error, Tone.ERROR)
        self._refresh()

    def _show(self, opened: Opened) -> None:
        # pyqtgraph and OpenCV are slow to import, and the welcome page does without them.
        from boxtrail_app.window.workspace import Workspace

        listed = self.tour.spans_clips and self.banner.isVisible() and not self.workspace
        left_over = self.banner.label.text() if listed else ""
        self.close_video()
        session = Session(opened, self.choices.current, self)
        session.reach = self.reach
        self.tour.attend(session)
        self.workspace = workspace = Workspace(session, list(map(self.controls.tool, OBJECT_TOOLS)))
        self._pages.addWidget(workspace)
        self._pages.setCurrentWidget(workspace)
        self.docks.take(workspace, self.preferences.layout("docks"))
        workspace.take_sizes(self.preferences.layout("views"))
        if self.tour.spans_clips:
            self.docks.show(self.docks.review)
        else:
            self.preferences.add_recent(opened.path)
        self.canvas.setFocus()
        self.setWindowTitle(f"{opened.video.path.name} – Boxtrail")
        playhead, work = session.playhead, (session.runs.changed, session.transfers.changed)
        for signal in (session.edited, session.ranked, session.selected, playhead.shown, *work):
            signal.connect(self._refresh)
        playhead.steered.connect(self._refresh)
        playhead.shown.connect(self.docks.panel.mark_current)
        self.canvas.drawing_changed.connect(self._refresh)
        session.runs.warned.connect(lambda notice: self.banner.tell(notice, Tone.WARNING))
        session.runs.refused.connect(self.choices.take_back)
        session.notice.connect(self.banner.tell)
        self.banner.covering.connect(workspace.make_room)
        self.banner.tell(opened.video.damage or left_over, Tone.WARNING)
        self._chosen()
        self._refresh()

    def _refresh(self) -> None:
        shown = self.workspace if self._pages.currentWidget() is self.workspace else None
        if shown and shown.session.runs.taking:
            return
        self.controls.refresh(shown)
        if self.opener.busy:
            return
        if shown:
            self.status.show_session(shown.session, shown.canvas.drawing)
        else:
            self.status.show_work("Open a video to begin.", None)
