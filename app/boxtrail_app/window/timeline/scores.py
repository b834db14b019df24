"""The plot of a track's scores: each branch's for BranchOut, and CD-CNN's own measures."""

from collections import defaultdict
from itertools import groupby

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QWheelEvent

from boxtrail.assist.doubt import LOST
from boxtrail.document.entries import PAGE, Entries
from boxtrail.document.entry import Entry
from boxtrail_app.window import theme
from boxtrail_app.window.branches import CLASSIFIER, MEASURES, Line, branch_lines
from boxtrail_app.window.plots import FramePlot, set_points
from boxtrail_app.window.session import Session
from boxtrail_app.window.timeline.axis import BUSY_MS, LEFT, FrameAxis

MAX_POINTS = 600
"""Of more frames than this, only the most doubtful in each group is plotted."""
IDLE_MS = 30
UPDATE_MARKS = -0.06
MAX_HEIGHT = 2.0
"""The axis grows up to this for CD-CNN's distances, which have no upper limit."""
Points = dict[Line, tuple[list[int], list[float]]]


def _sampled(entries: Entries, span: int) -> tuple[list[int], int]:
    """The frames to plot, and how far apart two may be that are joined."""
    group, frames = -(-span // MAX_POINTS), entries.frames
    order = np.lexsort((-np.nan_to_num(entries.column("doubt"), nan=-1), frames // group))
    chosen = frames[order][np.unique(frames // group, return_index=True)[1]]
    return chosen.tolist(), 2 * group - 1


class ScorePlot(FramePlot):
    def __init__(self, session: Session, axis: FrameAxis) -> None:
        super().__init__(LEFT)
        self._session, self._axis = session, axis
        self._plotted: tuple[Entries, range, theme.Colours] | None = None
        self._entries: dict[int, Entry] = {}
        """Those that are plotted. Most serve again after an edit, and they are slow to read."""
        self.getPlotItem().hideAxis("bottom")  # The timeline's ruler serves both.
        self._lost = pg.InfiniteLine(LOST, angle=0)
        self.addItem(self._lost)
        self.curves: dict[Line, pg.PlotCurveItem] = {}
        self.doubt_curve, self.score_curve, self._updates = (self.curve("w", w) for w in (2, 2, 1))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._refresh)
        self.picked.connect(session.playhead.seek)
        for signal in (session.edited, session.selected, session.playhead.shown, axis.changed):
            signal.connect(self._refresh_soon)
        self._refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._axis.wheel(event, self.width())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and "_timer" in vars(self):
            self._refresh_soon()
        super().changeEvent(event)

    def _refresh_soon(self) -> None:
        if not self._timer.isActive():
            busy = self._session.runs.request or self._session.playhead.playing
            self._timer.start(BUSY_MS if busy else IDLE_MS)

    def _refresh(self) -> None:
        entries, frames, colours = self._session.track.entries, self._axis.frames, theme.now()
        self.marker.setPos(self._session.playhead.frame)
        before, self._plotted = self._plotted, (entries, frames, colours)
        if not before or before[2] is not colours:
            self.take_theme()
            self._lost.setPen(colours.lost, style=Qt.PenStyle.DashLine)
            self.doubt_curve.setPen(colours.doubtful, width=2)
            self.score_curve.setPen(colours.text, width=2)
            self._updates.setPen(colours.dim)
        if not before or before[0] is not entries or before[1:] != (frames, colours):
            self.show_frames(frames)
            chosen, reach = _sampled(entries.within(frames), len(frames))
            pages = before[0].pages.items() if before else ()
            same = {number for number, page in pages if entries.pages.get(number) is page}
            known = {f: entry for f, entry in self._entries.items() if f // PAGE in same}
            self._entries = {frame: known.get(frame) or entries[frame] for frame in chosen}
            self._plot(self._entries, reach)

    def _plot(self, entries: dict[int, Entry], reach: int) -> None:
        scored = [(frame, entry) for frame, entry in entries.items() if entry.branch_scores]
        scores = [entry.confidence or 0 for _, entry in scored]
        set_points(self.score_curve, [frame for frame, _ in scored], scores, reach)
        doubts = {frame: entry.doubt for frame, entry in entries.items() if entry.doubt is not None}
        set_points(self.doubt_curve, list(doubts), list(doubts.values()), reach)
        points = self._points(scored)
        for line in self.curves.keys() - points.keys():
            self.removeItem(self.curves.pop(line))
        for line, (frames, values) in points.items():
            if line not in self.curves:
                self.curves[line] = self.curve(f"{line.colour}b0")
            set_points(self.curves[line], frames, values, reach)
        updates = np.repeat([float(frame) for frame, entry in scored if any(entry.updated)], 2)
        heights = np.resize([UPDATE_MARKS - 0.03, UPDATE_MARKS + 0.03], len(updates))
        self._updates.setData(updates, heights, connect="pairs")
        highest = max((max(values) for _, values in points.values()), default=0)
        self.setYRange(-0.1, 1.06 * min(max(np.ceil(highest * 2) / 2, 1), MAX_HEIGHT), padding=0)
        self._list_keys(points)

    def _points(self, scored: list[tuple[int, Entry]]) -> Points:
        """A track can hold runs of both trackers, with any number of branches."""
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
        colours = theme.now()
        score = "Object-centroid score" if all(measured) else "Ensemble score"
        self.legend.list_keys(
            [
                ("━━", [colours.text], score if len(set(measured)) == 1 else "Score"),
                *(("━", own[:5], group) for group, own in groups.items()),
                ("━━", [colours.doubtful], "Doubt"),
                ("╍╍", [colours.lost], "Lost above this doubt"),
                ("╹╹╹", [colours.dim], "Updates"),
            ]
        )
