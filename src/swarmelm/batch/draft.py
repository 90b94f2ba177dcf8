"""A run's files, gathered in a folder of their own and published as one set.

So a result folder never holds half of one run and half of another, and the committed results are
not touched before the last cell has shown that no cell was edited.
"""

import filecmp
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from swarmelm.atomic import write_atomically
from swarmelm.batch.manifest import Manifest, mark_unfinished, read_manifest


def figures_lock(figures: Path) -> FileLock:
    """Return the lock that is held while a set of files is written or read."""
    return FileLock(figures.parent / ".figures.lock")


class Draft:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest, self.finished = manifest, False
        self._temporary = TemporaryDirectory(prefix="swarmelm-", ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name)
        (self.folder / manifest.name).parent.mkdir(parents=True, exist_ok=True)

    def files(self) -> list[str]:
        found = filter(Path.is_file, self.folder.rglob("*"))
        return sorted(path.relative_to(self.folder).as_posix() for path in found)

    def copy(self, files: list[str], target: Path) -> None:
        for file in files:
            ours, theirs = self.folder / file, target / file
            if not theirs.is_file() or not filecmp.cmp(ours, theirs, shallow=False):
                write_atomically(theirs, ours.read_bytes(), sync=False)

    def publish(self, figures: Path) -> None:
        """Copy the files to ``figures``. Only a finished set replaces a finished one."""
        manifest, path = self.manifest, self.manifest.path(figures)
        with figures_lock(figures):
            if not self.files() and not manifest.items:  # A lesson shows all and keeps nothing.
                mark_unfinished(figures, manifest.name, not self.finished)
                return
            if path.is_file() and not self.finished:
                return
            mark_unfinished(figures, manifest.name)
            manifest.files = self.files()
            with suppress(FileNotFoundError, ValueError):  # A damaged record is simply replaced.
                self._clear(read_manifest(path), figures)
            path.unlink(missing_ok=True)
            self.copy(manifest.files, figures)
            if self.finished:
                manifest.write(figures)
                mark_unfinished(figures, manifest.name, False)

    def _clear(self, old: Manifest, figures: Path) -> None:
        """Remove what is left of the run that this one replaces, and say how that one differed."""
        for path in figures.glob(f"{old.name}*"):
            if path.relative_to(figures).as_posix() in set(old.files) - set(self.manifest.files):
                path.unlink()
        new = self.manifest.parameters
        differences = [
            f"{key} = {value!r}"
            for key, value in old.parameters.items()
            if str(value) != str(new.get(key, value))
        ]
        differences += [f"an earlier {Path(file).name}" for file in old.inputs] * (
            old.inputs != self.manifest.inputs and not differences
        )
        if differences:
            print(
                f"Replaced the results of {old.name} with {', '.join(differences)} in {figures}. "
                "Its trials stay in the store; give each run its own `out` to keep both.",
                file=sys.stderr,
            )
