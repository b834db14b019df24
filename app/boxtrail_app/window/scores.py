"""The plot of a track's scores: each branch's for BranchOut, and CD-CNN's own measures."""

from collections import defaultdict
from itertools import groupby

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal

from boxtrail.assist.doubt import LOST
from boxtrail.document.track import Entry
from boxtrail_app.window import theme
from boxtrail_app.window.branches import CLASSIFIER, MEASURES, Line, branch_lines
from boxtrail_app.window.plots import FramePlot, set_points
from boxtrail_app.window.session import Session

MAX_FRAMES = 1000
"""A longer video is shown a page at a time, so a redraw costs the same in any."""
IDLE_MS, BUSY_MS = 30, 250
UPDATE_MARKS = -0.06
MAX_HEIGHT = 2.0
"""The axis grows up to this for CD-CNN's distances, which have no upper limit."""
Points = dict[Line, tuple[list[int], list[float]]]


class ScorePlot(FramePlot):
    paged = Signal(object)  # the range of frames that is shown

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._page = range(0)
        self._outdated = True
        dashes = pg.mkPen(theme.LOST, style=Qt.PenStyle.DashLine)
        self.addItem(pg.InfiniteLine(LOST, angle=0, pen=dashes))
        self.doubt_curve = self.curve(theme.DOUBTFUL, width=2)
        self.curves: dict[Line, pg.PlotCurveItem] = {}
        self.score_curve, self._updates = self.curve(theme.TEXT, width=2), self.curve(theme.DIM)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._refresh)
        self.picked.connect(session.playhead.seek)
        session.edited.connect(self._edited)
        session.playhead.shown.connect(self._refresh_soon)
        self._refresh_soon()

    def _edited(self, _: object) -> None:
        self._outdated = True
        self._refresh_soon()

    def _refresh_soon(self) -> None:
        if not self._timer.isActive():
            busy = self._session.runs.request or self._session.playhead.playing
            self._timer.start(BUSY_MS if busy else IDLE_MS)

    def _refresh(self) -> None:
        frame, length = self._session.playhead.frame, len(self._session.video)
        if frame not in self._page:
            start = max(min(frame - MAX_FRAMES // 2, length - MAX_FRAMES), 0)
            self._page, self._outdated = range(start, min(start + MAX_FRAMES, length)), True
            self.show_frames(self._page)
            self.paged.emit(self._page)
        self.marker.setPos(frame)
        if self._outdated:
            self._outdated = False
            self._plot_page()

    def _plot_page(self) -> None:
        entries = self._session.track.entries
        scored = [(f, e) for f in self._page if (e := entries.get(f)) and e.branch_scores]
        set_points(self.score_curve, [f for f, _ in scored], [e.confidence or 0 for _, e in scored])
        doubts = {f: e.doubt for f in self._page if (e := entries.get(f)) and e.doubt is not None}
        set_points(self.doubt_curve, list(doubts), list(doubts.values()))
        points = self._points(scored)
        for line in self.curves.keys() - points.keys():
            self.removeItem(self.curves.pop(line))
        for line, (frames, values) in points.items():
            if line not in self.curves:
                self.curves[line] = self.curve(f"{line.colour}b0")
            set_points(self.curves[line], frames, values)
        updates = np.repeat([float(frame) for frame, entry in scored if any(entry.updated)], 2)
        heights = np.resize([UPDATE_MARKS - 0.03, UPDATE_MARKS + 0.03], len(updates))
        self._updates.setData(updates, heights, connect="pairs")
        highest = max((max(values) for _, values in points.values()), default=0)
        self.setYRange(-0.1, 1.06 * min(max(np.ceil(highest * 2) / 2, 1), MAX_HEIGHT), padding=0)
        self._list_keys(points)

    def _points(self, scored: list[tuple[int, Entry]]) -> Points:
        """A page can hold runs of both trackers, with any number of branches."""
        points: Points = defaultdict(lambda: ([], []))
        for (run, count), group in groupby(scored, lambda s: (s[1].run, len(s[1].branch_scores))):
            frames, entries = zip(*group, strict=True)
            lines = branch_lines(self._session.project.runs.get(run or 0), count)
            series = dict(
                zip(lines, zip(*(e.branch_scores for e in entries), strict=True), strict=True)
            )
            series.pop(CLASSIFIER, None)  # The score itself.
            for name in filter(MEASURES.__contains__, entries[0].measures):
                series[MEASURES[name]] = tuple(entry.measures[name] for entry in entries)
            for line, values in series.items():
                points[line][0].extend(frames)
                points[line][1].extend(values)
        return points

    def _list_keys(self, points: Points) -> None:
        groups: dict[str, list[str]] = defaultdict(list)
        for line in points:
            groups[line.group].append(line.colour)
        measured = [line in MEASURES.values() for line in points]
        score = "Object-centroid score" if all(measured) else "Ensemble score"
        self.legend.list_keys(
            [
                ("━━", [theme.TEXT], score if len(set(measured)) == 1 else "Score"),
                *(("━", colours[:5], group) for group, colours in groups.items()),
                ("━━", [theme.DOUBTFUL], "Doubt"),
                ("╍╍", [theme.LOST], "Lost above this doubt"),
                ("╹╹╹", [theme.DIM], "Updates"),
            ]
        )
