"""A project: its tracks in memory, their file, and the history of edits."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from boxtrail.document.store import Store
from boxtrail.document.track import Change, Entry, Run, Track


@dataclass(eq=False)
class UndoStep:
    """One gesture with the run that it began, held as the change that takes it back."""

    name: str
    track: int
    entries: dict[int, Entry | None]
    stale: tuple[range, ...]


class Project:
    """An edit reaches the file first. If that fails, it raises and nothing has changed."""

    def __init__(self, store: Store, path: Path | None = None) -> None:
        self.store, self.path = store, path
        self.tracks, self.runs = store.tracks(), store.runs()
        self.listeners: list[Callable[[Change], None]] = []
        self.undo_steps: list[UndoStep] = []
        self.redo_steps: list[UndoStep] = []
        self._last_run = max(self.runs, default=0)

    @property
    def track(self) -> Track:
        """The first object."""
        return self.tracks[min(self.tracks)]

    def edit(self, name: str, change: Change, joining: UndoStep | None = None) -> UndoStep:
        """Make a change, as part of `joining` if that is still the latest undo step."""
        step = joining if self.undo_steps[-1:] == [joining] else None
        inverse = self._apply(change, flush=step is None)
        if step is None:
            step = UndoStep(name, change.track, {}, inverse.stale)
            self.undo_steps.append(step)
        for frame, entry in inverse.entries.items():
            step.entries.setdefault(frame, entry)
        self.redo_steps.clear()
        self._announce(change)
        return step

    def undo(self) -> None:
        self._move(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._move(self.redo_steps, self.undo_steps)

    def new_run_id(self) -> int:
        self._last_run += 1
        return self._last_run

    def add_run(self, run: Run) -> None:
        self.store.add_run(run)
        self.runs[run.id] = run

    def close(self) -> None:
        self.store.close()

    def _move(self, source: list[UndoStep], target: list[UndoStep]) -> None:
        if not source:
            return
        step = source[-1]
        change = Change(step.track, step.entries, step.stale)
        inverse = self._apply(change, flush=True)
        source.pop()
        target.append(UndoStep(step.name, step.track, dict(inverse.entries), inverse.stale))
        self._announce(change)

    def _apply(self, change: Change, flush: bool) -> Change:
        self.store.write(change, flush)
        return self.tracks[change.track].apply(change)

    def _announce(self, change: Change) -> None:
        for listener in self.listeners:
            listener(change)
