"""``downdip evaluate``."""

from pathlib import Path
from typing import Any

import click

from downdip.cli.console import (
    INPUT_FOLDER,
    OUTPUT_FILE,
    OUTPUT_FOLDER,
    SOME_FAILED,
    echo_remarks,
    jobs_option,
    progress_bar,
    scheduler_option,
)
from downdip.cli.fit import effort_option, seed_option


@click.command(context_settings={"show_default": True})
@click.argument("wells", type=INPUT_FOLDER)
@click.option("--out", type=OUTPUT_FOLDER, required=True, help="The folder for pages and numbers.")
@click.option(
    "--method",
    "methods",
    metavar="NAME",
    multiple=True,
    help="A method to score; repeat it to compare with the first. Add +offsets to guide it by the "
    "training folds, +fit to refit it on them, or +model to use --model.  "
    "[default: auto, auto+offsets, flat]",
)
@click.option(
    "--split",
    metavar="NAME",
    default="wells",
    help="What is held out: wells, spatial (blocks), families (of typewells) or hard.",
)
@click.option("--folds", type=int, default=5, help="The number of folds.")
@click.option("--model", type=INPUT_FOLDER, help="A model. Wells that it has seen are not scored.")
@click.option("--while-drilling", is_flag=True, help="Score what was known after each stand.")
@click.option("--worst", type=int, default=10, help="How many of the worst wells get a report.")
@click.option("--ledger", type=OUTPUT_FILE, help="The ledger.  [default: OUT/ledger.jsonl]")
@effort_option
@seed_option
@jobs_option
@scheduler_option
def evaluate(wells: Path, out: Path, **options: Any) -> None:
    """Score methods on a folder of interpreted WELLS, each held out from all that is learned."""
    from downdip.wells.io.units import from_feet
    from downdip.wells.workflows.evaluate import evaluation

    with progress_bar("Evaluating") as progress:
        found = evaluation.evaluate(wells, out, progress=progress, **options)
    echo_remarks(found.notes, found.failures, rest=f"are in {out / evaluation.NUMBERS}")
    results, foot = found.results, from_feet(1.0, found.unit)
    if found.resumed:
        click.echo(f"Resumed with {found.resumed:,} wells already scored.")
    click.echo(
        f"{len(results.wells):,} held-out wells, {found.setup.split} split, in {found.unit}:"
    )
    width = max(map(len, ["Method", *results.methods]))
    click.echo(f"{'Method':{width}}    RMSE  Median    CRPS  P10-P90 coverage")
    for name, method in results.methods.items():
        scores = method.scores
        lengths = (scores.rmse, scores.well_rmse["50"], scores.crps)
        cells = "".join(f"{foot * each:8.2f}" for each in lengths)
        click.echo(f"{name:{width}}{cells}  {scores.coverage:.0%}")
    for duel in results.comparisons[: len(results.methods) - 1]:
        gain, low, high = (foot * x for x in (duel.result.gain, duel.result.low, duel.result.high))
        click.echo(
            f"{duel.candidate} against {duel.baseline}: {duel.result.verdict} "
            f"(gain {gain:z.2f}, 95% interval {low:z.2f} to {high:z.2f})"
        )
    click.echo(f"Report: {found.page}")
    if found.failures:
        raise SystemExit(SOME_FAILED)
