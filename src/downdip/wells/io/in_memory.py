"""DataFrames and lasio objects, written out so that they meet the same checks as files."""

import os
from typing import TYPE_CHECKING, TypeAlias

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.wells.io.formats import File
from downdip.wells.io.source import Source

if TYPE_CHECKING:
    from lasio import LASFile
    from pandas import DataFrame, Series

Data: TypeAlias = "PathLike | DataFrame | Series | LASFile"


def as_file(data: Data, parameter: str) -> File:
    """A path as it is, and anything else as a file in memory named after its ``parameter``."""
    if isinstance(data, str | os.PathLike):
        return data
    # Imported late, since the commands give only paths and pandas is slow to load.
    import lasio
    import pandas

    if isinstance(data, pandas.DataFrame | pandas.Series):
        return Source(parameter, _as_csv(pandas.DataFrame(data)).encode())
    if isinstance(data, lasio.LASFile):
        return Source(parameter, _as_las(data).encode())
    raise InputError(
        f"`{parameter}` is of type {type(data).__name__}. Give a path, a pandas DataFrame or a "
        "lasio LASFile."
    )


def _as_csv(frame: "DataFrame") -> str:
    """A named index is a column, as the depth is in ``LASFile.df()``."""
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    return (frame.reset_index(levels) if levels else frame).to_csv(index=False)


def _as_las(las: "LASFile") -> str:
    """lasio's own writer needs a full header, and calls a depth with no unit metres."""
    import pandas

    # A new LASFile has a start and stop of NaN, in metres.
    well, parameters = (
        [item for item in section if item.value != "" and not pandas.isna(item.value)]
        for section in (las.well, las.params)
    )
    curves = [curve for curve in las.curves if curve.data.dtype.kind in "iuf"]
    lines = ["~Version", "VERS. 2.0 :", "WRAP. NO :"]
    for title, items in (("~Well", well), ("~Parameter", parameters), ("~Curve", curves)):
        lines += [title, *(f"{i.original_mnemonic}.{i.unit} {i.value} : {i.descr}" for i in items)]
    null = next((str(item.value) for item in well if item.mnemonic == "NULL"), "NaN")
    table = pandas.DataFrame(dict(enumerate(curve.data for curve in curves)))
    rows = table.to_csv(sep=" ", na_rep=null, header=False, index=False)
    return "\n".join([*lines, "~ASCII", rows])
