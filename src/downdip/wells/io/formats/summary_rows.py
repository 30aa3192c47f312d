"""The rows of totals and averages that people add to a spreadsheet."""

import re
from collections import Counter

import numpy as np

from downdip.wells.io.table import Table

# "Total depth" is left alone, since it is a depth in the well.
_LABEL = re.compile(
    r"\W*((grand|sub)\W?)?"
    r"(totals?|sum|summary|count|average|avg|mean|median|min(imum)?|max(imum)?|st(d|d?\W*dev))"
    r"(\W+(of|all|gross|net|thickness|footage|length|interval|rows|tops|formations|ft|m|\d+))*\W*",
    re.IGNORECASE,
)
_LONGEST_LABEL = 40
_MOST_REPEATS = 3
"""A word on more rows than this is a name, such as an operator's or a zone's."""


def without_summary_rows(table: Table) -> Table:
    """Leave out, with a note, each row whose first cell or whose name is such as "Total"."""
    summaries: set[int] = set()
    for column in (*table.columns[:1], *table.having("formation"), *table.having("top")):
        if min(column.cells, default="") >= "0" and max(column.cells)[0] <= "9":
            continue  # Every cell starts with a digit.
        words = Counter(cell for cell in column.cells if not cell[:1].isdigit())
        labels = {
            word
            for word, count in words.items()
            if count <= _MOST_REPEATS and len(word) <= _LONGEST_LABEL and _LABEL.fullmatch(word)
        }
        if labels:
            summaries.update(row for row, cell in enumerate(column.cells) if cell in labels)
    if not summaries:
        return table
    table.note("A total or other summary was skipped", np.array(sorted(summaries), dtype=np.intp))
    return table.take([row for row in range(len(table.lines)) if row not in summaries])
