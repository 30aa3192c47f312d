"""``downdip simulate``."""

from pathlib import Path
from typing import Any

import click

import downdip
from downdip.cli.console import (
    INPUT_FOLDER,
    OUTPUT_FOLDER,
    jobs_option,
    progress_bar,
    scheduler_option,
)


@click.command()
@click.option("--out", type=OUTPUT_FOLDER, required=True, help="The folder to write.")
@click.option("--wells", default=100, show_default=True, help="The number of wells.")
@click.option("--seed", default=0, show_default=True, help="Another seed gives another field.")
@click.option(
    "--preset",
    metavar="NAME",
    default="marl",
    show_default=True,
    help="The play: marl, limestone, faulted, clean, long, mixed or rugged.",
)
@click.option("--logs", type=INPUT_FOLDER, help="Real vertical GR logs to draw the rock from.")
@click.option("--horizons", type=INPUT_FOLDER, help="Real horizons to draw relief from.")
@jobs_option
@scheduler_option
def simulate(out: Path, **options: Any) -> None:
    """Write a field of simulated wells with exact truth. Run it again to resume."""
    with progress_bar("Simulating") as progress:
        result = downdip.simulate(out, progress=progress, **options)
    click.echo(f"Wrote {result.written:,} simulated wells to {result.out}")
    if kept := result.wells - result.written:
        click.echo(f"Kept {kept:,} from an earlier run.")
