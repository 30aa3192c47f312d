"""A folder of deliveries. Each file is read once, and again only when it changes."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from downdip.runtime.errors import InputError
from downdip.wells.feeds.pieces import Piece, read_pieces
from downdip.wells.io import limits
from downdip.wells.io.options import ReadOptions
from downdip.wells.io.source import UnopenedError, load
from downdip.wells.report.outputs import OUTPUT_NAMES

MOST_FILES = 5000
CONTROLS = "controls.toml"
Listing = dict[Path, tuple[int, int, int]]
"""Each file's time of writing, size, and time of last change."""

_SCRATCH = re.compile(r"^(\.|~\$)|(~|\.(part|partial|filepart|crdownload|tmp|temp|bak))$", re.I)
_DATA = re.compile(r"\.(las|csv|tsv|xlsx?|xml|witsml)(\.gz|\.xz)?$", re.IGNORECASE)
_PLAN = re.compile(r"(?<![a-z])(well)?(plan|planned|proposal|proposed)(?![a-z])", re.IGNORECASE)


def stat_files(paths: Iterable[Path]) -> Listing:
    """The listing of those of ``paths`` that are files."""
    listing = {}
    for path in paths:
        # A file may be renamed between being listed and being looked at.
        with suppress(OSError):
            if path.is_file():
                stat = path.stat()
                listing[path] = stat.st_mtime_ns, stat.st_size, stat.st_ctime_ns
    return listing


class Inbox:
    """The files under ``folder``, apart from those in the ``barred`` folders."""

    def __init__(self, folder: Path, options: ReadOptions, barred: Iterable[Path] = ()) -> None:
        self.folder, self._options = folder.resolve(), options
        self._barred = {path.resolve() for path in barred}
        self._read: dict[Path, tuple[tuple[int, int, int], list[Piece], str]] = {}
        self._unopened: set[Path] = set()
        self._freed: Counter[Path] = Counter()

    def scan(self) -> Listing:
        """What is there now."""
        paths: list[Path] = []
        folders = [self.folder]
        while folders:
            # A network share may drop out, and must not end the watch.
            with suppress(OSError):
                for path in folders.pop().iterdir():
                    skipped = _SCRATCH.search(path.name) or path.name in OUTPUT_NAMES
                    if not skipped and path not in self._barred:
                        (folders if path.is_dir() and not path.is_symlink() else paths).append(path)
                    limits.refuse_past(MOST_FILES, len(paths), "files", str(self.folder))
        freed = {path for path in self._unopened if _opens(path)}
        self._unopened -= freed
        self._freed.update(freed)
        # A file that has come free is as good as changed.
        return {
            path: (written, size, changed + self._freed[path])
            for path, (written, size, changed) in stat_files(sorted(paths)).items()
        }

    def read(self, listing: Listing) -> tuple[list[Piece], list[str]]:
        """The pieces in these files, oldest first, and why any file could not be used."""
        self._read = {path: self._update(path, stat) for path, stat in listing.items()}
        pieces = [piece for _, found, _ in self._read.values() for piece in found]
        pieces.sort(key=lambda piece: (piece.time, _natural(piece.source.name)))
        return pieces, [problem for _, _, problem in self._read.values() if problem]

    def _update(
        self, path: Path, stat: tuple[int, int, int]
    ) -> tuple[tuple[int, int, int], list[Piece], str]:
        known, earlier, problem = self._read.get(path, (None, [], ""))
        if known == stat:
            return stat, earlier, problem
        try:
            name = path.relative_to(self.folder).as_posix()
            pieces = read_pieces(path, name, stat[0], self._options)
        except UnopenedError as error:
            self._unopened.add(path)
            problem = f"A file was left out until it can be opened. {error}"
            return stat, earlier, problem if _DATA.search(path.name) else ""
        except InputError as error:
            # Reports, pictures and notes come with the data, and are no failure.
            problem = f"A file was left out until it changes. {error}"
            return stat, earlier, problem if _DATA.search(path.name) else ""
        if _PLAN.search(name):
            pieces = [piece for piece in pieces if piece.kind != "survey"]
        if any(piece.unfinished for piece in pieces):
            pieces = [piece for piece in earlier if not piece.unfinished] + pieces
        return stat, pieces, ""


def _opens(path: Path) -> bool:
    try:
        load(path)
    except InputError as error:
        return not isinstance(error, UnopenedError)
    return True


def _natural(name: str) -> list[str]:
    """Sorts stand9 before stand10, and log.las before log_rev1.las."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]
