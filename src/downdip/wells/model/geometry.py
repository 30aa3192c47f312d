"""The shape of a hole, and parts of a well."""

from dataclasses import replace

from downdip.wells.model.well import Well


def take_rows(well: Well, rows: slice) -> Well:
    """The well on these rows alone."""
    columns = ("md", "x", "y", "z", "gr", "known_tvt")
    return replace(well, **{name: getattr(well, name)[rows] for name in columns})
