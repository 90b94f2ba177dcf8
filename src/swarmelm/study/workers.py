"""Worker processes on this machine, kept between calls.

A worker reads trials from a pipe and exits when the pipe closes, so none outlives its parent,
however that ends. It has one trial at a time, so a crash is laid at the right trial's door.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

import cloudpickle

from swarmelm.errors import RunError
from swarmelm.study.trial import DifferentCodeError, Outcomes, Parcel, execute

ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}
_ATTEMPTS = 3
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class _Worker:
    """The parent's handle on one process, which starts when it is first needed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._data_sent: set[str] = set()
        self._closed = False
        self._lock = threading.Lock()

    def run(self, parcel: Parcel) -> str:
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                reply = self._exchange(parcel)
            except (EOFError, OSError, pickle.UnpicklingError):
                reply = RunError(
                    f"the trial {parcel.name} killed its worker {attempt} times "
                    f"(exit status {self._stop()}); it may need more memory than there is"
                )
                continue
            if not isinstance(reply, DifferentCodeError):
                break
            self._stop()  # the package was edited since this worker started
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def forget_data(self) -> None:
        self._data_sent.clear()

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _exchange(self, parcel: Parcel) -> str | BaseException:
        with self._lock:
            if self._closed:
                return RunError("the run was stopped")
            if self._process is None:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _START, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | ONE_THREAD,
                    start_new_session=True,  # Ctrl-C is for the parent to handle
                )
            requests, replies = cast(
                tuple[IO[bytes], IO[bytes]], (self._process.stdin, self._process.stdout)
            )
        new_data = {name: data for name, data in parcel.data.items() if name not in self._data_sent}
        pickle.dump((parcel.call, parcel.versions, new_data, not self._data_sent), requests)
        requests.flush()
        self._data_sent.update(new_data)
        return pickle.load(replies)

    def _stop(self) -> int | None:
        with self._lock:
            process, self._process = self._process, None
        self.forget_data()
        if process is None:
            return None
        with suppress(OSError), process:  # leaving closes the pipes and waits
            process.kill()
        return process.wait()


_idle: list[_Worker] = []


@atexit.register
def close_workers() -> None:
    """End the workers that wait for another call."""
    while _idle:
        _idle.pop().close()


def compute_locally(parcels: Sequence[Parcel], n_workers: int) -> Outcomes:
    """Yield each trial's key and result as it finishes."""
    waiting: SimpleQueue[Parcel] = SimpleQueue()
    finished: SimpleQueue[tuple[str, str] | BaseException] = SimpleQueue()
    for parcel in parcels:
        waiting.put(parcel)

    def feed(worker: _Worker) -> None:
        worker.forget_data()
        try:
            while True:
                parcel = waiting.get_nowait()
                finished.put((parcel.key, worker.run(parcel)))
        except Empty:
            pass
        except BaseException as error:
            finished.put(error)

    workers = [_idle.pop() if _idle else _Worker() for _ in range(min(n_workers, len(parcels)))]
    threads = [threading.Thread(target=feed, args=(worker,), daemon=True) for worker in workers]
    try:
        for thread in threads:
            thread.start()
        for _ in parcels:
            outcome = _wait_for(finished)
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome
    except BaseException:
        for worker in workers:
            worker.close()
        raise
    for thread in threads:
        thread.join()
    _idle.extend(workers)


def _wait_for(queue: SimpleQueue[Any]) -> Any:
    while True:
        with suppress(Empty):  # on Windows, Ctrl-C cannot break a wait with no time limit
            return queue.get(timeout=0.5)


def serve() -> None:
    """Be a worker: run the trials that arrive on standard input."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a trial prints must not mix with the replies
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    data: dict[str, bytes] = {}
    while True:
        call, versions, new_data, start_afresh = requests.get()
        data = new_data if start_afresh else data | new_data
        try:
            reply = pickle.dumps(execute(call, versions, data))
        except Exception as error:
            reply = _pickle_error(error)
        try:
            replies.write(reply)
            replies.flush()
        except OSError:
            os._exit(0)


def _listen(requests: SimpleQueue[Any]) -> None:
    try:
        with os.fdopen(os.dup(0), "rb") as pipe:
            while True:
                requests.put(pickle.load(pipe))
    finally:
        os._exit(0)  # the parent has gone: stop, even in the middle of a trial


def _pickle_error(error: Exception) -> bytes:
    error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
    try:
        reply = cloudpickle.dumps(error)
        pickle.loads(reply)
    except Exception:  # not every exception can be rebuilt from its arguments
        return pickle.dumps(RunError(f"{type(error).__name__}: {error}"))
    return reply
