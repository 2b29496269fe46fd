"""Runs Atheris in a child process, because `atheris.Fuzz` never returns and the engine must be imported after it.

At the end of a time slice, the child sends its result and waits for the next task inside its test function.
"""

import socket
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from fuzzer.campaign.case_evaluator import CaseEvaluator
from fuzzer.campaign.checkpoint import decode_checkpoint
from fuzzer.campaign.fuzz_task import FuzzTask, FuzzTaskResult
from fuzzer.campaign.fuzz_worker import TimeSlice
from fuzzer.execution.watchdog import get_watchdog
from fuzzer.plugins import load_plugins
from fuzzer.scheduling.fuzzing_strategies import UnguidedStrategy


class AtherisWorker:
    def __init__(self) -> None:
        parent_socket, child_socket = socket.socketpair()
        scratch_directory = get_watchdog().scratch_directory
        with child_socket:
            self._child = subprocess.Popen(
                [sys.executable, "-m", __name__, str(child_socket.fileno()), tempfile.mkdtemp(dir=scratch_directory)],
                pass_fds=[child_socket.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=scratch_directory,
                start_new_session=True,
            )
        get_watchdog().watch_group(self._child.pid)
        self._connection = Connection(parent_socket.detach())
        # The child has another working directory, and must find the same plug-ins.
        self._connection.send([str(Path(entry).absolute()) for entry in sys.path])

    def run_task(self, task: FuzzTask) -> FuzzTaskResult:
        self._connection.send(task)
        result: FuzzTaskResult = self._connection.recv()
        return result

    def close(self) -> None:
        self._child.kill()
        get_watchdog().unwatch_group(self._child.pid)
        self._child.wait()
        self._connection.close()


def _serve_tasks(connection: Connection, input_directory: Path) -> None:
    from fuzzer.scheduling import atheris_driver

    atheris_driver.instrument_engine()
    sys.path[:] = connection.recv()
    task: FuzzTask = connection.recv()
    config = task.config
    assert config
    load_plugins(config.plugins)
    evaluator = CaseEvaluator(config, config.target.open_executor(), time.monotonic)
    time_slice = TimeSlice(task, evaluator, time.monotonic)

    def renew_time_slice() -> None:
        nonlocal time_slice
        if time_slice.is_over:
            connection.send(time_slice.take_result(lambda: atheris_driver.save_state(input_directory)))
            time_slice = TimeSlice(connection.recv(), evaluator, time.monotonic)

    strategy, state = UnguidedStrategy(config.search, evaluator, task.seed), decode_checkpoint(config.checkpoint)
    atheris_driver.run_forever(strategy, task.seed, state, input_directory, renew_time_slice)


if __name__ == "__main__":
    _serve_tasks(Connection(int(sys.argv[1])), Path(sys.argv[2]))
