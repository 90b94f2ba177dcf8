"""The results of a notebook's trials, kept beside its figures so that it can draw them again.

The store's keys change with any code or library. These say only what was asked for, so they hold
on another machine.
"""

import dataclasses
import hashlib
import inspect
import json
import lzma
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from swarmelm.atomic import write_atomically
from swarmelm.jobs.trial import Result, Trial

FORMAT = 1


def replay_keys(trials: Sequence[Trial]) -> list[str]:
    """Return a key for each trial; those that look alike are told apart by their order."""
    keys, seen = [], Counter[str]()
    described: dict[int, str] = {}
    for trial in trials:
        parts = [trial.function, *(value for _, value in sorted(trial.settings.items()))]
        described |= {id(part): _describe(part) for part in parts if id(part) not in described}
        text = "\n".join(described[id(part)] for part in parts)
        seen[text] += 1
        keys.append(hashlib.sha256(f"{text}{seen[text]}".encode()).hexdigest()[:10])
    return keys


def batch_key(trials: Sequence[Trial], measures: Sequence[str]) -> str:
    """Return one key for these measures of all the trials."""
    return hashlib.sha256(str([*replay_keys(trials), *measures]).encode()).hexdigest()[:10]


def as_columns(results: list[Result], measures: Sequence[str]) -> Result:
    """Return a list for each measure. A key for each trial would take twenty times the room."""
    return {measure: [result.get(measure) for result in results] for measure in measures}


def as_rows(columns: Result) -> list[Result]:
    rows = (zip(columns, values, strict=True) for values in zip(*columns.values(), strict=True))
    return [{measure: value for measure, value in row if value is not None} for row in rows]


def _describe(value: Any) -> str:
    """Describe a setting without what varies by machine or version: defaults and last digits."""
    has_settings = dataclasses.is_dataclass(value) or hasattr(value, "get_params")
    if has_settings and not isinstance(value, type):
        parts = {
            name: text
            for name, parameter in inspect.signature(type(value)).parameters.items()
            if (text := _describe(getattr(value, name, None))) != _describe(parameter.default)
        }
        return f"{type(value).__name__}{sorted(parts.items())}"
    text = str(value.shape) if getattr(value, "ndim", 0) else repr(value)
    return re.sub(r" at 0x\w+|\s|(?<=\.\d{9})\d+", "", text)


def write_results(path: Path, results: dict[str, Result]) -> None:
    text = json.dumps({"format": FORMAT, "results": results}, separators=(",", ":"))
    write_atomically(path, lzma.compress(text.encode()), sync=False)


def read_results(path: Path) -> dict[str, Result]:
    try:
        record = json.loads(lzma.decompress(path.read_bytes()))
    except (lzma.LZMAError, ValueError) as error:
        raise ValueError(f"{path} is damaged: run its notebook again") from error
    if record["format"] > FORMAT:
        raise ValueError(f"{path} was written by a newer swarmelm: upgrade to read it")
    return record["results"]
