"""Write a file whole or not at all."""

import os
import uuid
from pathlib import Path


def write_atomically(path: Path, content: bytes | str, *, sync: bool = True) -> None:
    """Replace ``path`` with ``content`` (text as UTF-8); a failure leaves the old file as it was.

    With ``sync`` this waits for the disk, so that it holds through a power cut too.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except PermissionError as error:  # Windows cannot replace a file that a program has open.
        reason = f"{error.strerror}; if another program has it open, close it there"
        raise PermissionError(error.errno, reason, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)
