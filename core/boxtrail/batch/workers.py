"""Running a data set's jobs in processes here, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait

from boxtrail.batch.job import Job, Outcome
from boxtrail.errors import BoxtrailError

Outcomes = Generator[tuple[Job, Outcome]]
CONNECT_SECONDS = 10


def _work(job: Job) -> Outcome:
    """Many clips on a thread each go faster than one clip on many."""
    if job.method.choice:
        import cv2
        import torch

        torch.set_num_threads(1)
        cv2.setNumThreads(1)
    return job.run()


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _failure(error: BaseException) -> Outcome:
    return Outcome(f"Its worker failed ({type(error).__name__}: {error}).")


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_parent)


def locally(jobs: Sequence[Job], workers: int) -> Outcomes:
    """Each worker is a pool of its own, so that a clip that crashes one takes no other with it."""
    waiting, others = list(reversed(jobs)), set(multiprocessing.active_children())
    idle = [_new_worker() for _ in jobs[:workers]]
    busy: dict[Future[Outcome], tuple[Job, ProcessPoolExecutor]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                job, worker = waiting.pop(), idle.pop()
                busy[worker.submit(_work, job)] = job, worker
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                job, worker = busy.pop(future)
                if error := future.exception():
                    worker.shutdown()
                idle.append(_new_worker() if error else worker)
                yield job, _failure(error) if error else future.result()
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()
        for worker in (*idle, *(worker for _, worker in busy.values())):
            worker.shutdown()


def on_cluster(jobs: Sequence[Job], address: str) -> Outcomes:
    """The workers must have Boxtrail, and see the files at the same paths."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise BoxtrailError("--scheduler needs Dask: pip install 'boxtrail[cluster]'.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BoxtrailError(
            f"No Dask scheduler answers at {address}. Check the address."
        ) from error
    with client:
        futures = {client.submit(_work, job, pure=False): job for job in jobs}
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = _failure(error)
            yield futures[future], outcome
