"""``downdip seismic invert``, ``evaluate`` and ``train``."""

from collections.abc import Callable, Mapping
from math import isnan
from pathlib import Path
from typing import Any

import click

from downdip import seismic as api
from downdip.cli.console import (
    INPUT_FOLDER,
    OUTPUT_FILE,
    OUTPUT_FOLDER,
    SOME_FAILED,
    acquisition_option,
    device_option,
    jobs_option,
    progress_bar,
    scheduler_option,
)
from downdip.cli.seismic_survey import echo_progress, echo_surveys, survey_options

_FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
_VERDICTS_SHOWN = 100
_POSITIVE = click.IntRange(min=1)


def _method_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option(
            "--stages",
            type=click.IntRange(1, 2),
            default=2,
            show_default=True,
            help="1 stops after the first network.",
        ),
        click.option("--passes", type=_POSITIVE, help="Passes of stage 2.  [default: as needed]"),
        click.option(
            "--each-member",
            is_flag=True,
            help="Run stage 2 from each of stage 1's answers and take the median.",
        ),
        click.option(
            "--polish",
            type=click.IntRange(min=0),
            default=0,
            metavar="EVALUATIONS",
            help="Then lower the misfit directly. Try 300.  [default: 0]",
        ),
        click.option(
            "--model", type=INPUT_FOLDER, metavar="DIR", help="A model that `seismic train` wrote."
        ),
        device_option,
        jobs_option,
        scheduler_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("shots", type=_FILE_OR_FOLDER)
@click.option(
    "--out", type=OUTPUT_FILE, required=True, help="A .npy or .sgy file, or Kaggle's .csv."
)
@click.option("--report", type=OUTPUT_FILE, help="Also write this .html page.")
@acquisition_option
@_method_options
@survey_options
def invert(shots: Path, out: Path, **options: Any) -> None:
    """Find the velocity maps behind SHOTS: a .npy or SEG-Y file, or a folder of samples.

    An interrupted run resumes when the same command is given again.
    """
    with progress_bar("Inverting") as progress:
        result = api.invert(shots, out=out, progress=progress, log=echo_progress, **_given(options))
    if result.resumed:
        done = (
            "evaluations were already made" if result.surveys else "samples were already inverted"
        )
        click.echo(f"Resumed: {result.resumed:,} {done}.", err=True)
    echo_surveys(result)
    solved = sum(not isnan(residual) for residual in result.residuals)
    click.echo(f"Wrote {solved:,} map{'s' * (solved != 1)} to {out}")
    _show_verdicts(result.verdicts)
    if options["report"]:
        click.echo(f"Report: {options['report']}")
    _exit_if_any(result.failures)


@click.command()
@click.argument("data", type=_FILE_OR_FOLDER)
@click.option("--out", type=OUTPUT_FOLDER, required=True, help="The folder to write.")
@click.option("--count", type=_POSITIVE, help="Samples of each family.  [default: all]")
@click.option("--noise", type=float, metavar="SHARE", help="Add white noise: 0.05 is 5%.")
@_method_options
def evaluate(data: Path, **options: Any) -> None:
    """Score each stage on DATA: a folder of pairs, or a .npy or .npz file of maps to simulate."""
    with progress_bar("Evaluating") as progress:
        result = api.evaluate(data, progress=progress, **_given(options))
    width = max(map(len, ["MAE, m/s", *result.errors]))
    stages = next(iter(result.errors.values()))
    click.echo("MAE, m/s".ljust(width) + "".join(f"{stage:>10}" for stage in stages))
    for family, errors in result.errors.items():
        click.echo(family.ljust(width) + "".join(f"{error:10.1f}" for error in errors.values()))
    click.echo(f"Report: {result.report}")
    _exit_if_any(result.failures)


@click.command()
@click.argument("data", type=INPUT_FOLDER, required=False)
@click.option("--out", type=OUTPUT_FOLDER, required=True, help="The model folder to write.")
@click.option("--preset", metavar="NAME", help="small, or caformer for a GPU.  [default: small]")
@click.option("--folds", type=int, help="Networks in stage 1.  [default: 2]")
@click.option("--steps", type=int, help="Batches for each of them.  [default: 3600]")
@click.option(
    "--robust-steps",
    type=int,
    help="Batches for the one that reads other solvers' shots.  [default: 2000]",
)
@click.option("--rounds", type=int, help="Rounds of stage 2.  [default: 7]")
@click.option("--round-steps", type=int, help="Batches in a round.  [default: 1500]")
@click.option("--seed", type=int, help="Chooses the folds and the batches.  [default: 0]")
@click.option("--bfloat16", is_flag=True, help="Quicker, on hardware that has it.")
@click.option("--model", type=INPUT_FOLDER, metavar="DIR", help="Start from this model.")
@jobs_option
def train(data: Path | None, out: Path, **options: Any) -> None:
    """Train on DATA, a folder of pairs, or else on generated maps. Run it again to resume."""
    rest = {name: options.pop(name) for name in ("model", "jobs")}
    with progress_bar("Training") as progress:
        api.train(data, out=out, plan=api.Plan(**_given(options)), progress=progress, **rest)
    click.echo(f"Wrote {out}. Score it with: downdip seismic evaluate OTHER_DATA --model {out}")


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The rest are left to the API's defaults."""
    return {name: value for name, value in options.items() if value is not None}


def _show_verdicts(verdicts: Mapping[str, Any]) -> None:
    names = list(verdicts)
    if len(names) > _VERDICTS_SHOWN:
        mean = sum(each.expected_error for each in verdicts.values()) / len(names)
        click.echo(f"Their mean expected error is {mean:.1f} m/s. The largest are:")
        names = sorted(names, key=lambda name: -verdicts[name].expected_error)[:_VERDICTS_SHOWN]
    for name in names:
        click.echo(f"Sample {name}: {verdicts[name]}")


def _exit_if_any(failures: Mapping[str, str]) -> None:
    for name, reason in failures.items():
        click.echo(f"Failed: sample {name}: {reason}", err=True)
    if failures:
        raise SystemExit(SOME_FAILED)
