"""Finished trials on disk: a file each, so that runs can share a folder without locks."""

import hashlib
from pathlib import Path

from swarmelm.atomic import write_atomically

FORMAT = 1


class Store:
    """Maps a trial's key to its result as JSON. An entry is a line of checksum, then the JSON."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)

    def load(self, key: str) -> str | None:
        """Return the stored result, or None if there is none or it is damaged."""
        try:
            header, _, result = self._path(key).read_bytes().partition(b"\n")
        except OSError:
            return None
        return result.decode() if header == _header(key, result) else None

    def save(self, key: str, result: str) -> None:
        content = result.encode()
        try:
            # The checksum exposes what a power cut leaves, so we need not wait for the disk.
            write_atomically(self._path(key), _header(key, content) + b"\n" + content, sync=False)
        except OSError as error:
            raise OSError(
                error.errno,
                f"cannot store a trial in {self.folder} ({error.strerror}); earlier ones are kept",
            ) from error

    def _path(self, key: str) -> Path:
        return self.folder / f"v{FORMAT}" / key[:2] / key[2:]


def _header(key: str, result: bytes) -> bytes:
    return f"swarmelm-trial {FORMAT} {hashlib.sha256(key.encode() + result).hexdigest()}".encode()
