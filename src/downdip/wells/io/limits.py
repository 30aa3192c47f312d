"""The largest input that is read. Each limit is far above real use."""

from downdip.runtime.errors import InputError

FILE_BYTES = 100_000_000
"""Of one file, after any decompression."""
ROWS = 1_000_000
COLUMNS = 2_000
LINE_CHARACTERS = 40_000
CELLS = 10_000_000
TABLES = 500
HEADER_LINES = 10_000
XML_TAGS = 2_000_000
DEPTH_FEET = 100_000
NUMBER = 1e9
"""Of a depth, coordinate or angle, in its own unit."""
WELLS = 100_000


def refuse_past(limit: int, count: float, what: str, source: str) -> None:
    """Stop when ``source`` has more than ``limit`` of ``what``."""
    if count > limit:
        raise InputError(
            f"{source} has more than {limit:,} {what}, which is the limit. "
            "Cut it down to the part that is needed."
        )


def split_lines(text: str, source: str) -> list[str]:
    """The lines of a text, unless they are too many or too long."""
    refuse_past(ROWS, text.count("\n"), "rows", source)
    lines = text.rstrip("\n").split("\n")
    refuse_past(LINE_CHARACTERS, max(map(len, lines)), "characters in a line", source)
    return lines


def refuse_large_table(rows: int, columns: int, source: str) -> None:
    """Stop before a table past the limits is taken into memory."""
    refuse_past(ROWS, rows, "rows", source)
    refuse_past(COLUMNS, columns, "columns", source)
    refuse_past(CELLS, rows * columns, "cells", source)
