"""``downdip predict``."""

from typing import Any

import click

from downdip.cli.console import (
    INPUT_FOLDER,
    OUTPUT_FILE,
    SOME_FAILED,
    jobs_option,
    model_option,
    offsets_option,
    progress_bar,
    scheduler_option,
)

_NOTES_SHOWN = 10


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
@jobs_option
@scheduler_option
def predict(**options: Any) -> None:
    """Predict TVT wherever TVT_input is empty, for a folder of WELLS.

    An interrupted run resumes when the same command is given again.
    """
    from downdip.wells import prediction

    with progress_bar("Predicting") as progress:
        result = prediction.predict(**options, progress=progress)
    if result.resumed:
        click.echo(f"Resumed: {result.resumed:,} wells were already answered.", err=True)
    for note in result.notes[:_NOTES_SHOWN]:
        click.echo(f"Note: {note}", err=True)
    if (unshown := len(result.notes) - _NOTES_SHOWN) > 0:
        click.echo(f"Note: {unshown:,} more notes are in the audit.", err=True)
    for failure in result.failures:
        click.echo(f"Failed: {failure.well}: {failure.reason}", err=True)
    click.echo(f"Wrote {result.rows:,} rows for {result.wells:,} wells to {result.out}")
    if result.riskiest:
        named = (f"{well} ({result.risks[well]:.1f} ft)" for well in result.riskiest)
        click.echo(f"Review first, by expected error: {', '.join(named)}")
    click.echo(f"Audit: {result.audit}")
    if result.failures:
        raise SystemExit(SOME_FAILED)
