"""``downdip predict``."""

from pathlib import Path

import click

from downdip.cli.console import INPUT_FOLDER, OUTPUT_FILE, SOME_FAILED, jobs_option, progress_bar

_NOTES_SHOWN = 10


@click.command()
@click.argument("wells", type=INPUT_FOLDER)
@click.option("--out", type=OUTPUT_FILE, required=True, help="The CSV file to write.")
@click.option("--method", metavar="NAME", default="auto", show_default=True, help="The method.")
@click.option("--intervals", is_flag=True, help="Add the columns tvt_p10 and tvt_p90.")
@jobs_option
def predict(wells: Path, out: Path, method: str, intervals: bool, jobs: int | None) -> None:
    """Predict TVT wherever TVT_input is empty, for a folder of WELLS."""
    from downdip.wells import prediction

    with progress_bar("Predicting") as progress:
        result = prediction.predict(
            wells, out, method=method, intervals=intervals, jobs=jobs, progress=progress
        )
    for note in result.notes[:_NOTES_SHOWN]:
        click.echo(f"Note: {note}", err=True)
    if (unshown := len(result.notes) - _NOTES_SHOWN) > 0:
        click.echo(f"Note: {unshown:,} more notes are in the audit.", err=True)
    for failure in result.failures:
        click.echo(f"Failed: {failure.well}: {failure.reason}", err=True)
    click.echo(f"Wrote {result.rows:,} rows for {result.wells:,} wells to {result.out}")
    click.echo(f"Audit: {result.audit}")
    if result.failures:
        raise SystemExit(SOME_FAILED)
