"""Progress across notebooks: the kernel relays its count of trials, and the terminal draws it."""

import json
import sys
import time
from collections.abc import Callable, Mapping

from tqdm import tqdm

RELAY = "SWARMELM_RELAY_PROGRESS"  # set in a kernel that has a Display listening
_MARK = "swarmelm-progress "


def relay_progress(label: str) -> Callable[[int, int], None]:
    """Return a callback for ``run_trials`` that reports on standard error, for a Display."""
    last_sent = 0.0

    def send(done: int, total: int) -> None:
        nonlocal last_sent
        if done in (1, total) or time.monotonic() - last_sent > 0.25:
            last_sent = time.monotonic()
            sys.stderr.write(f"{_MARK}{json.dumps([label, done, total])}\n")

    return send


class Display:
    """Two bars on a terminal, for the whole run and the current trials; and a line a notebook.

    papermill writes the kernel's standard error to this object as it arrives.
    """

    def __init__(self, costs: Mapping[str, float]) -> None:
        self._costs = costs
        self._name = ""
        self._spent = 0.0
        self._started = self._notebook_started = time.monotonic()
        self._unfinished_line = ""
        self._trials: tqdm | None = None
        self._overall = tqdm(
            total=sum(costs.values()),
            bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, about {remaining} left",
            smoothing=0,
            leave=False,
            disable=None if len(costs) > 1 else True,  # None: only on a terminal
        )

    def begin(self, name: str) -> None:
        self._name, self._notebook_started = name, time.monotonic()
        self._overall.set_description_str(name)

    def end(self) -> None:
        self._close_trials()
        self._spent += self._costs[self._name]
        self._advance(self._spent)
        if len(self._costs) > 1:
            now, place = time.monotonic(), list(self._costs).index(self._name) + 1
            line = (
                f"[{place}/{len(self._costs)}] {self._name}: {now - self._notebook_started:.0f} s"
            )
            if place < len(self._costs):
                left = (now - self._started) * (sum(self._costs.values()) / self._spent - 1)
                line += f"; about {tqdm.format_interval(left)} left"
            tqdm.write(line, file=sys.stderr)

    def close(self) -> None:
        self._close_trials()
        self._overall.close()

    def write(self, text: str) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + text).split("\n")
        for line in lines:
            message, mark, report = line.partition(_MARK)
            if message.strip():
                tqdm.write(message, file=sys.stderr)
            if mark:
                self._show_trials(*json.loads(report))

    def flush(self) -> None:
        """Do nothing: papermill calls this after each write."""

    def _show_trials(self, label: str, done: int, total: int) -> None:
        if done == 1 or self._trials is None:
            self._close_trials()
            self._trials = tqdm(
                desc=label, total=total, unit="trial", smoothing=0, leave=False, disable=None
            )
        self._trials.update(done - self._trials.n)
        self._advance(self._spent + 0.9 * self._costs[self._name] * done / total)

    def _advance(self, cost: float) -> None:
        self._overall.n = min(max(self._overall.n, cost), self._overall.total)
        self._overall.refresh()

    def _close_trials(self) -> None:
        if self._trials is not None:
            self._trials.close()
            self._trials = None
