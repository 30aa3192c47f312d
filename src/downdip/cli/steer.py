"""``downdip steer`` and ``downdip demo``."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import downdip
from downdip.cli.console import (
    INPUT_FILE,
    OUTPUT_FOLDER,
    UNIT,
    announcing_compilation,
    model_option,
    offsets_option,
)

if TYPE_CHECKING:
    from downdip.wells.workflows.steer_result import SteerResult


@click.command()
@click.option("--log", type=INPUT_FILE, required=True, help="The lateral's GR log.")
@click.option("--survey", type=INPUT_FILE, required=True, help="The lateral's survey.")
@click.option(
    "--typewell",
    type=INPUT_FILE,
    help="The GR log of a nearby vertical or pilot well.  [default: the well's own curve section]",
)
@click.option("--out", type=OUTPUT_FOLDER, required=True, help="Folder for the report and exports.")
@click.option(
    "--tie",
    "ties",
    multiple=True,
    metavar="MD=TVT",
    help="Fix the typewell depth (or top) at an MD. May be repeated.  [default: automatic]",
)
@click.option("--target", metavar="TOP:BASE", help="The zone, as typewell depths or names of tops.")
@click.option("--tops", type=INPUT_FILE, help="Names and depths of the typewell's formation tops.")
@click.option("--tops-well", metavar="NAME", help="The typewell's name among many wells' tops.")
@click.option("--method", default="auto", show_default=True, metavar="NAME", help="How to track.")
@click.option("--controls", type=INPUT_FILE, help="A TOML file of pins, faults, dips and more.")
@offsets_option
@model_option
@click.option("--typewell-survey", type=INPUT_FILE, help="The survey of a deviated typewell.")
@click.option("--gr-curve", metavar="NAME", help="The GR curve of the log.")
@click.option("--typewell-gr-curve", metavar="NAME", help="The GR curve of the typewell.")
@click.option("--units", type=UNIT, help="The log's depth unit, if it states none.")
@click.option("--survey-units", type=UNIT, help="The same for the survey.")
@click.option("--typewell-units", type=UNIT, help="The same for the typewell.")
@click.option("--datum", type=float, metavar="ELEVATION", help="The KB, in the log's unit.")
@click.option(
    "--wellhead", type=(float, float), metavar="X Y", help="Map position, in the log's unit."
)
def steer(**options: Any) -> None:
    """Interpret one well and write its report."""
    with announcing_compilation():
        _announce(downdip.steer(**options), options["out"])


@click.command()
@click.option(
    "--out",
    type=OUTPUT_FOLDER,
    default="downdip-demo",
    show_default=True,
    help="Folder for the inputs, report and exports.",
)
def demo(out: Path) -> None:
    """Simulate a well, steer it and write its report."""
    with announcing_compilation():
        _announce(downdip.demo(out), out)


def _announce(result: "SteerResult", out: Path) -> None:
    for note in result.summary.notes:
        click.echo(f"Note: {note}", err=True)
    for warning in result.summary.warnings:
        click.echo(f"Warning: {warning.message}", err=True)
    click.echo(result.summary.headline)
    click.echo(f"Report: {out / 'report.html'}")
