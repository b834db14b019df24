"""Accuracy runs use a process for each core, with one thread each."""

import multiprocessing
from collections.abc import Callable, Iterable
from multiprocessing.pool import Pool
from typing import TypeVar

import cv2
import torch

Answer = TypeVar("Answer")


def _one_thread() -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


def new_pool() -> Pool:
    return multiprocessing.get_context("spawn").Pool(initializer=_one_thread)


def in_parallel(work: Callable[..., Answer], cases: Iterable[Iterable[object]]) -> list[Answer]:
    with new_pool() as pool:
        return pool.starmap(work, cases, chunksize=1)
