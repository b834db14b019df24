"""A thread for work that must not hold up the window."""

import logging
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QThread, Signal, Slot

from boxtrail.errors import BoxtrailError, Cancelled

News = TypeVar("News")


@dataclass(frozen=True)
class Ending:
    cancelled: bool = False
    error: str | None = None


@dataclass(eq=False)
class _Job:
    work: Callable[[Callable[[Any], None]], None]
    on_news: Callable[[Any], None]
    on_end: Callable[[Ending], None]
    cancelled: threading.Event = field(default_factory=threading.Event)


class Worker(QThread):
    """Does one job at a time. A job's callbacks run on the GUI thread, unless it is superseded."""

    _sent = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._current: _Job | None = None
        self._sent.connect(self._deliver)
        self.setStackSize(16 * 2**20)  # macOS gives a thread too little to import torch.

    @property
    def busy(self) -> bool:
        return self._current is not None

    def submit(
        self,
        work: Callable[[Callable[[News], None]], None],
        on_news: Callable[[News], None],
        on_end: Callable[[Ending], None],
    ) -> None:
        """`work` gets a function that sends its news and, once cancelled, raises `Cancelled`."""
        self.abandon()
        self._current = _Job(work, on_news, on_end)
        self._jobs.put(self._current)
        self.start()

    def cancel(self) -> None:
        """Ask the job to stop. What it has sent still arrives."""
        if self._current:
            self._current.cancelled.set()

    def abandon(self) -> None:
        """Ask the job to stop, and hear no more of it."""
        self.cancel()
        self._current = None

    def finish(self, cancel: bool = True) -> None:
        """Wait for the thread to end, and deliver what is still under way."""
        if cancel:
            self.cancel()
        if self.isRunning():
            self._jobs.put(None)
            self.wait()
        QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)

    def run(self) -> None:
        while job := self._jobs.get():
            self._sent.emit(job, self._do(job))

    def _do(self, job: _Job) -> Ending:
        def send(news: object) -> None:
            self._sent.emit(job, news)
            if job.cancelled.is_set():
                raise Cancelled

        try:
            if not job.cancelled.is_set():
                job.work(send)
        except Cancelled:
            pass
        except BoxtrailError as error:
            return Ending(error=str(error))
        except Exception as error:
            logging.exception("A background job failed")
            return Ending(error=f"Something went wrong ({type(error).__name__}: {error}).")
        return Ending()

    @Slot(object, object)
    def _deliver(self, job: _Job, news: object) -> None:
        if job is not self._current:
            return
        if isinstance(news, Ending):
            self._current = None
            job.on_end(Ending(job.cancelled.is_set(), news.error))
        else:
            job.on_news(news)
