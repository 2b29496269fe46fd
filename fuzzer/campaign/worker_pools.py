"""Worker pools: local processes, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, Protocol

from fuzzer.errors import ZerostepError

# A task spends about half of its time in Python, under the interpreter lock. More tasks would only wait for it.
_MAX_TASKS_PER_PROCESS = 2


class WorkerPool(Protocol):
    @property
    def size(self) -> int:
        """The number of concurrent tasks. On a cluster, it changes as workers join and leave, and may be 0."""

    def submit_task[T](self, task: Callable[[], T]) -> Future[T]: ...

    def shutdown_workers(self) -> None:
        """Do not wait for running tasks."""


class LocalWorkerPool:
    def __init__(self, jobs: int, warm_up: Callable[[], None]) -> None:
        """The processes start and run `warm_up` immediately, in parallel with the opening replay."""
        # One executor for each process, because an executor kills all of its processes when one dies.
        self._executors = [_create_executor() for _ in range(jobs)]
        self._futures: dict[int, Future[Any]] = {}
        for executor in self._executors:
            executor.submit(warm_up)

    @property
    def size(self) -> int:
        return len(self._executors)

    def submit_task[T](self, task: Callable[[], T]) -> Future[T]:
        index = next(index for index in range(self.size) if index not in self._futures or self._futures[index].done())
        try:
            self._futures[index] = self._executors[index].submit(task)
        except BrokenExecutor:
            self._executors[index] = _create_executor()
            self._futures[index] = self._executors[index].submit(task)
        return self._futures[index]

    def shutdown_workers(self) -> None:
        for executor in self._executors:
            executor.kill_workers()


def _create_executor() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_bind_to_parent)


def _bind_to_parent() -> None:
    """Ignore Ctrl-C, which the parent handles, and exit when the parent does, even after SIGKILL."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_after_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    threading.Thread(target=exit_after_parent, daemon=True).start()


class DaskWorkerPool:
    def __init__(self, address: str, timeout: float) -> None:
        try:
            import distributed
            from distributed.comm.addressing import get_address_host_port
        except ImportError:
            raise ZerostepError("--scheduler needs Dask: pip install 'zerostep[cluster]'") from None
        try:
            get_address_host_port(address)  # A client with a malformed address never closes.
            self._client = distributed.Client(address, timeout=timeout, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise ZerostepError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)  # type: ignore[no-untyped-call]

    @property
    def size(self) -> int:
        thread_counts = self._client.nthreads().values()  # type: ignore[no-untyped-call]
        return sum(min(thread_count, _MAX_TASKS_PER_PROCESS) for thread_count in thread_counts)

    def submit_task[T](self, task: Callable[[], T]) -> Future[T]:
        future: Future[T] = self._executor.submit(task)
        return future

    def shutdown_workers(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()  # type: ignore[no-untyped-call]
