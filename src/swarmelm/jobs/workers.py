"""Worker processes on this machine, from loky, kept between calls.

Each worker is a pool of one with one trial at a time, so we know which trial a crash was in.
"""

import os
import signal
import sys
import threading
import time
import warnings
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import cache

import psutil
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from swarmelm.errors import RunError
from swarmelm.jobs.trial import DifferentCodeError, Outcomes, Parcel, execute

ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}
# glibc would hand each large array back to the system, and fault its pages in again for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
_ATTEMPTS = 3
_idle: list[ProcessPoolExecutor] = []


def compute_locally(parcels: Sequence[Parcel], n_workers: int) -> Outcomes:
    """Yield each trial's key and result as it finishes."""
    waiting = deque(parcels)
    running: dict[Future[str], tuple[ProcessPoolExecutor, Parcel]] = {}
    failures: Counter[str] = Counter()
    try:
        while waiting or running:
            while waiting and len(running) < n_workers:
                worker, parcel = _idle.pop() if _idle else _new_worker(), waiting[0]
                with suppress(BrokenProcessPool):  # It died while it was idle.
                    future = worker.submit(execute, parcel.call, parcel.versions, parcel.data)
                    running[future] = worker, waiting.popleft()
            # On Windows, Ctrl-C cannot break a wait that has no time limit.
            for future in wait(running, 0.5, FIRST_COMPLETED).done:
                worker, parcel = running.pop(future)
                error = future.exception()
                if not isinstance(error, BrokenProcessPool | DifferentCodeError):
                    _idle.append(worker)
                    yield parcel.key, future.result()
                    continue
                # The worker has died, or the package was edited since the workers started.
                _end([worker, *_idle])
                _idle.clear()
                failures[parcel.key] += 1
                if failures[parcel.key] == _ATTEMPTS:
                    raise _explain(error, parcel)
                waiting.appendleft(parcel)
    finally:
        _end([worker for worker, _ in running.values()])


def _new_worker() -> ProcessPoolExecutor:
    # loky takes the memory that numba's compiler used for a leak, and harmlessly renews the worker.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    environment = ONE_THREAD | _KEEP_MEMORY
    return ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),), env=environment)


def _end(workers: list[ProcessPoolExecutor]) -> None:
    for worker in workers:
        worker.shutdown(kill_workers=True)


def _explain(error: Exception, parcel: Parcel) -> Exception:
    if isinstance(error, DifferentCodeError):
        return error
    return RunError(
        f"the trial {parcel.name} killed its worker {_ATTEMPTS} times, perhaps for want of "
        f"memory: {' '.join(str(error).split())}"
    )


def _prepare(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    os.dup2(2, 1)  # What a trial prints must not mix with a command's output.
    say_once = cache(lambda text: print(f"Warning: {text}", file=sys.stderr))
    warnings.showwarning = lambda message, *_, **__: say_once(str(message))
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(pid: int) -> None:
    """Stop when the parent does, even in a trial; loky's workers would outlive a killed parent."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    os._exit(0)
