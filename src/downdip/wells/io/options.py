"""What a user may say about a well's files, to ``steer`` and ``watch`` alike."""

from dataclasses import dataclass

from downdip.wells.io.formats import File


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The parameters of ``steer`` with these names. Lengths are in the log's unit."""

    typewell: File | None = None
    typewell_survey: File | None = None
    tops: File | None = None
    tops_well: str | None = None
    gr_curve: str | None = None
    typewell_gr_curve: str | None = None
    units: str | None = None
    survey_units: str | None = None
    typewell_units: str | None = None
    datum: float | None = None
    wellhead: tuple[float, float] | None = None
