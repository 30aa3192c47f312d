"""``downdip inspect``."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from downdip.cli.console import INPUT_FILE, UNIT
from downdip.runtime.errors import with_flags

if TYPE_CHECKING:
    from downdip.seismic.io.segy import ShotRecord
    from downdip.wells.workflows.inspect import Content


@click.command()
@click.argument("file", type=INPUT_FILE)
@click.option("--gr-curve", metavar="NAME", help="The gamma-ray curve, if there are several.")
@click.option(
    "--units", type=UNIT, help="The unit of depth, if the file does not clearly state it."
)
@click.option(
    "--sample-format", type=click.Choice(["ibm", "ieee"]), help="Overrides a SEG-Y header."
)
@click.option("--time-step", type=float, metavar="SECONDS", help="Overrides a SEG-Y header.")
def inspect(file: Path, gr_curve: str | None, units: str | None, **overrides: Any) -> None:
    """Show what is understood of a log, survey, typewell, tops or SEG-Y file."""
    from downdip.seismic.io.segy import is_segy, read_segy
    from downdip.wells.workflows import inspect as inspection

    if is_segy(file):
        click.echo(f"File:    {file} (SEG-Y)\nKind:    shot records")
        notes: tuple[str, ...] = ()
        for shot in read_segy(file, **overrides):
            click.echo(_describe_shot(shot))
            notes = shot.notes
        click.echo("".join(f"Repair:  {note}\n" for note in notes), nl=False)
        return
    found = inspection.inspect(file, gr_curve=gr_curve, units=units)
    parts = [*map(_describe, found.contents), *(f"Not usable: {why}" for why in found.refusals)]
    click.echo("\n\n".join(parts))


def _describe_shot(shot: "ShotRecord") -> str:
    (samples, traces), along = shot.traces.shape, shot.receivers[:, 0]
    return (
        f"Shot {shot.number}: source at x {shot.source[0]:,.1f} m, {traces:,} traces from x "
        f"{along.min():,.1f} to {along.max():,.1f} m, {samples:,} samples every "
        f"{1000 * shot.time_step:g} ms, {shot.sample_format}"
    )


def _describe(content: "Content") -> str:
    unit = content.unit
    lines = [
        f"File:    {content.source} ({content.format})",
        f"Kind:    {content.kind}",
        f"Well:    {content.well}",
        f"Range:   {content.top:,.2f} to {content.base:,.2f} {unit}",
        f"Rows:    {content.rows:,}",
    ]
    if content.datum is not None:
        lines.append(f"Datum:   {content.datum:,.2f} {unit} above sea level")
    lines.append("Curves:")
    width = max(len(curve.name) for curve in content.curves)
    for curve in content.curves:
        span = f", {curve.lowest:.10g} to {curve.highest:.10g}" if curve.count else ""
        lines.append(f"  {curve.name:{width}}  {curve.unit:10} {curve.count:>9,} numbers{span}")
    lines.append("Repairs:" if content.notes else "Repairs: none")
    lines += [f"  {with_flags(note).removeprefix(content.source + ': ')}" for note in content.notes]
    return "\n".join(lines)
