"""A project: its document in memory, its file, and the history of edits."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from boxtrail.document.document import Document
from boxtrail.document.run import Run
from boxtrail.document.store import Store
from boxtrail.document.track import Track


@dataclass(eq=False)
class UndoStep:
    """One gesture with the run that it began."""

    name: str
    document: Document
    """The one that it leads back to."""


class Project:
    """An edit reaches the file first. If that fails, it raises and nothing has changed."""

    def __init__(self, store: Store, path: Path | None = None) -> None:
        self.store, self.path = store, path
        self.document, self.runs = store.document(), store.runs()
        self.listeners: list[Callable[[], None]] = []
        self.undo_steps: list[UndoStep] = []
        self.redo_steps: list[UndoStep] = []
        self._last_run = max(self.runs, default=0)

    def edit(self, name: str, new: Document | Track, joining: UndoStep | None = None) -> UndoStep:
        """Make a change, as part of `joining` if that is still the latest undo step."""
        joins = joining is not None and self.undo_steps[-1:] == [joining]
        document = new if isinstance(new, Document) else self.document.with_tracks([new])
        self.store.write(self.document, document, flush=not joins)
        if not joins:
            self.undo_steps.append(UndoStep(name, self.document))
        step = self.undo_steps[-1]
        self.redo_steps.clear()
        self._become(document)
        return step

    def undo(self) -> None:
        self._move(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._move(self.redo_steps, self.undo_steps)

    def new_run_ids(self, count: int) -> range:
        self._last_run += count
        return range(self._last_run - count + 1, self._last_run + 1)

    def add_runs(self, runs: list[Run]) -> None:
        self.store.add_runs(runs)
        self.runs.update({run.id: run for run in runs})

    def close(self) -> None:
        self.store.close()

    def _move(self, source: list[UndoStep], target: list[UndoStep]) -> None:
        if source:
            self.store.write(self.document, source[-1].document, flush=True)
            step = source.pop()
            target.append(UndoStep(step.name, self.document))
            self._become(step.document)

    def _become(self, document: Document) -> None:
        self.document = document
        for listener in self.listeners:
            listener()
