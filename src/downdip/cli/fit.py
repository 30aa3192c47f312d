"""``downdip fit``."""

from pathlib import Path
from typing import Any

import click

import downdip
from downdip.cli.console import (
    INPUT_FOLDER,
    OUTPUT_FOLDER,
    SOME_FAILED,
    echo_remarks,
    jobs_option,
    progress_bar,
)

effort_option = click.option(
    "--effort", type=float, default=1.0, help="Scales the length of training."
)
seed_option = click.option("--seed", type=int, default=0, help="Seeds the folds and the training.")


@click.command(context_settings={"show_default": True})
@click.argument("wells", type=INPUT_FOLDER)
@click.option("--out", type=OUTPUT_FOLDER, required=True, help="The model folder to write.")
@click.option("--method", metavar="NAME", default="auto", help="The method to fit.")
@effort_option
@seed_option
@jobs_option
def fit(wells: Path, out: Path, **options: Any) -> None:
    """Fit a method to a folder of interpreted WELLS. Run it again to resume."""
    with progress_bar("Fitting") as progress:
        result = downdip.fit(wells, out, progress=progress, **options)
    echo_remarks(result.notes, result.failures, rest="are not shown")
    click.echo(result.verdict)
    outcome = "fit kept" if result.kept else "fit not kept"
    click.echo(f"Wrote {out} from {result.wells:,} wells ({outcome}).")
    click.echo(f"Use it with: --method {result.model.recipe} --model {out}")
    if result.failures:
        raise SystemExit(SOME_FAILED)
