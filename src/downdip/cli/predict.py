"""``downdip predict``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import downdip
from downdip.cli.console import (
    INPUT_FOLDER,
    OUTPUT_FILE,
    SOME_FAILED,
    echo_remarks,
    jobs_option,
    model_option,
    offsets_option,
    progress_bar,
    scheduler_option,
)

if TYPE_CHECKING:
    from downdip.wells.workflows.fields.answers import Transferred

_TRANSFERS_NAMED = 5


@click.command()
@click.argument("wells", type=INPUT_FOLDER)
@click.option("--out", type=OUTPUT_FILE, required=True, help="The CSV file to write.")
@click.option("--method", metavar="NAME", default="auto", show_default=True, help="The method.")
@click.option("--intervals", is_flag=True, help="Add the columns tvt_p10 and tvt_p90.")
@click.option(
    "--while-drilling", is_flag=True, help="Give each row only what was known after its own stand."
)
@model_option
@offsets_option
@click.option(
    "--transfer-from",
    type=INPUT_FOLDER,
    metavar="DIR",
    help="Interpreted wells. Where one is the same wellbore, copy its TVT and do not predict.",
)
@jobs_option
@scheduler_option
def predict(**options: Any) -> None:
    """Predict TVT wherever TVT_input is empty, for a folder of WELLS.

    An interrupted run resumes when the same command is given again.
    """
    with progress_bar("Predicting") as progress:
        result = downdip.predict(**options, progress=progress)
    if result.resumed:
        click.echo(f"Resumed: {result.resumed:,} wells were already answered.", err=True)
    echo_remarks(result.notes, result.failures, rest="are in the audit")
    click.echo(f"Wrote {result.rows:,} rows for {result.wells:,} wells to {result.out}")
    if options["transfer_from"]:
        click.echo(_transfers(result.transferred))
    if result.riskiest:
        named = (f"{well} ({result.risks[well]:.1f} ft)" for well in result.riskiest)
        click.echo(f"Review first, by expected error: {', '.join(named)}")
    click.echo(f"Audit: {result.audit}")
    if result.failures:
        raise SystemExit(SOME_FAILED)


def _transfers(transferred: Sequence["Transferred"]) -> str:
    if not transferred:
        return "Nothing was transferred: every row is a prediction."
    named = [f"{each.well} from {each.donor}" for each in transferred[:_TRANSFERS_NAMED]]
    if (unnamed := len(transferred) - _TRANSFERS_NAMED) > 0:
        named.append(f"and {unnamed:,} more")
    rows = sum(each.rows for each in transferred)
    return f"Transferred, not predicted: {rows:,} rows ({', '.join(named)}). The audit lists them."
