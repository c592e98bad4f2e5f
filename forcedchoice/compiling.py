"""Compiled kernels, and the threads that run them."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

import numba
from threadpoolctl import ThreadpoolController

THREAD_NAME = "forcedchoice"
_SETTINGS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}

Kernel = TypeVar("Kernel", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")


def compiled(function: Kernel) -> Kernel:
    """Kernels release the GIL and run on our own threads: numba's parallel layers are unsafe under fork."""
    return cast(Kernel, numba.njit(**_SETTINGS)(function))


def without_allocation(function: Kernel) -> Kernel:
    """As `compiled`, for a kernel that makes no arrays. Reference counting can take most of its time."""
    settings: dict[str, Any] = _SETTINGS | {"_nrt": False}
    return cast(Kernel, numba.njit(**settings)(function))


def inlined(function: Kernel) -> Kernel:
    """A small piece of a kernel, compiled into its callers."""
    return cast(Kernel, numba.njit(forceinline=True, error_model="numpy")(function))


def cores() -> int:
    """The cores that this process may use, or FCWEB_THREADS."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("FCWEB_THREADS") or available or 1)


def in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """Results in the order of the tasks, so that they never depend on the number of cores."""
    tasks = list(tasks)
    if min(cores(), len(tasks)) <= 1 or threading.current_thread().name.startswith(THREAD_NAME):
        return [work(task) for task in tasks]
    return list(_pool(os.getpid(), cores()).map(work, tasks))


@contextmanager
def single_threaded_algebra() -> Iterator[None]:
    """BLAS's own threads fight ours for the cores, and make sums depend on their number."""
    with _blas().limit(limits=1, user_api="blas"):
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(threads, THREAD_NAME)
