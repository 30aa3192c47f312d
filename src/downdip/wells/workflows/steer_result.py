"""What ``steer`` returns, and how it shows itself in a notebook."""

import html
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from downdip.wells.interpretation import Interpretation
from downdip.wells.report.html import render_html
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.summary import Summary
from downdip.wells.report.tables import interpretation_columns
from downdip.wells.report.view import View, prepare_view

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class SteerResult:
    """A steered well. As the last value of a notebook cell, it displays as the report.

    Attributes:
        interpretation: The well and its estimate, in feet.
        summary: The figures of ``summary.json``, in the units of the input.
        out: The folder that holds the report and exports, or None if none were written.
    """

    interpretation: Interpretation
    summary: Summary
    out: Path | None

    def to_dataframe(self) -> "DataFrame":
        """The table of ``interpretation.csv``, in the units of the input.

        It has one row for each log sample. ``attrs["units"]`` gives the unit of each column.
        """
        import pandas

        columns = list(interpretation_columns(Lateral(self.interpretation)))
        frame = pandas.DataFrame({column.name: column.values for column in columns})
        frame.attrs["units"] = {column.name: column.unit for column in columns}
        return frame

    def plot(self) -> "Figure":
        """Draw GR, the cross-section and TVT along the hole on a new pyplot figure."""
        from downdip.wells.report.figure import plot_along_hole

        return plot_along_hole(self._view())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary.headline}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        page = html.escape(render_html(self._view()))
        return (
            f'<iframe title="Geosteering report" sandbox="allow-scripts" srcdoc="{page}" '
            'style="width: 100%; height: 900px; border: 0"></iframe>'
        )

    def _view(self) -> View:
        return prepare_view(Lateral(self.interpretation), self.summary)
