"""The options and the summary of ``downdip seismic invert --start``."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from downdip.cli.console import INPUT_FILE, OUTPUT_FILE
from downdip.runtime.errors import with_flags

if TYPE_CHECKING:
    from downdip.seismic import Inverted


def _frequencies(_: Any, __: Any, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(each) for each in text.split(",")]
    except ValueError:
        raise click.BadParameter("give frequencies with commas, such as 2,3.5,6") from None


def _number(flag: str, metavar: str, text: str) -> Callable[[Any], Any]:
    return click.option(flag, type=float, nargs=len(metavar.split()), metavar=metavar, help=text)


_OPTIONS = [
    click.option(
        "--start",
        type=INPUT_FILE,
        metavar="MAP",
        help="Invert the full waveform from this .npy or SEG-Y map, with no network.",
    ),
    _number("--spacing", "METRES", "Between the start's cells. SEG-Y headers give the geometry."),
    _number("--origin", "METRES", "The x of the map's first column.  [default: 0]"),
    _number("--top", "METRES", "The elevation of its first row.  [default: 0]"),
    click.option("--free-surface", is_flag=True, default=None, help="The top reflects."),
    _number("--fixed-above", "METRES", "Shallower cells keep their starting velocity."),
    click.option(
        "--fixed", type=INPUT_FILE, metavar="MAP", help="So do cells that are not 0 here."
    ),
    _number("--bounds", "LEAST MOST", "Of the velocity, in m/s."),
    click.option(
        "--bands",
        metavar="HZ,HZ",
        callback=_frequencies,
        help="Each band's top frequency.  [default: from the data]",
    ),
    click.option(
        "--source",
        type=click.Choice(["each", "shared", "given"]),
        help="A wavelet for each shot, one for all, or the acquisition's.",
    ),
    click.option(
        "--misfit",
        type=click.Choice(["squares", "arrivals"]),
        help="Fitting arrivals first resists cycle skipping.  [default: squares]",
    ),
    _number("--smoothing", "FACTOR", "Multiplies the prior's weight.  [default: 1]"),
    _number("--depth-power", "POWER", "How steps grow with depth.  [default: 1]"),
    _number("--offsets", "LEAST MOST", "Use only the traces in this range, in metres."),
    _number("--offset-power", "POWER", "Weights traces by their offset.  [default: 0]"),
    _number("--mute-before", "SECONDS M/S", "Ignore all before this line across each gather."),
    _number("--mute-after", "SECONDS M/S", "Ignore all after this one."),
    click.option("--sonic", type=INPUT_FILE, metavar="LAS", help="Holds the velocity at a well."),
    _number("--well", "X DEPTH", "Where the log's zero depth lies on the map, in metres."),
    click.option("--image", type=OUTPUT_FILE, help="Also write the migrated image: .npy or .sgy."),
    click.option(
        "--sample-format", type=click.Choice(["ibm", "ieee"]), help="Overrides a SEG-Y header."
    ),
    _number("--time-step", "SECONDS", "Overrides a SEG-Y header."),
]


def survey_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def echo_progress(line: str) -> None:
    click.echo(line, err=True)


def echo_surveys(result: "Inverted") -> None:
    """The notes, the traces and the verdict's figures, where there is one survey."""
    if len(result.residuals) > 1 or not result.surveys:
        return
    [found] = result.surveys.values()
    for note in found.notes:
        click.echo(f"Note: {with_flags(note)}", err=True)
    click.echo("Traces: " + ", ".join(f"{count:,} {why}" for why, count in found.traces.items()))
    before, after = found.verdict.before, found.verdict.after
    click.echo(
        f"Unexplained in the held-out traces: {before.held_out:.2%} before, {after.held_out:.2%} "
        f"after. Noise is about {after.noise:.2%}. Arrivals out of phase: {after.out_of_phase:.1%}."
    )
