"""``downdip seismic``."""

from pathlib import Path
from typing import Any

import click

from downdip import seismic as api
from downdip.cli.console import (
    INPUT_FILE,
    OUTPUT_FILE,
    OUTPUT_FOLDER,
    SOME_FAILED,
    acquisition_option,
    device_option,
    jobs_option,
    progress_bar,
    scheduler_option,
)
from downdip.cli.seismic_inversion import evaluate, invert, train

_seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Chooses the maps."
)


@click.group(commands=[evaluate, invert, train])
def seismic() -> None:
    """Simulate seismic shots over velocity maps, and find maps from shots."""


@seismic.command()
@click.argument("maps", type=INPUT_FILE)
@click.option("--out", type=OUTPUT_FILE, required=True, help="A .npy file, or .sgy for one map.")
@acquisition_option
@device_option
@jobs_option
def forward(maps: Path, out: Path, **options: Any) -> None:
    """Simulate the shots over MAPS, a .npy file of speeds in m/s."""
    with progress_bar("Simulating") as progress:
        shots = api.forward(maps, out=out, progress=progress, **options)
    click.echo(f"Wrote shots of shape {shots.shape} to {out}")


@seismic.command()
@click.option("--out", type=OUTPUT_FOLDER, required=True, help="An empty folder, or one to resume.")
@click.option("--count", type=int, default=500, show_default=True, help="Maps of each family.")
@click.option(
    "--family",
    "families",
    metavar="NAME",
    multiple=True,
    help="Such as CurveFault_B. May be repeated.  [default: all ten]",
)
@_seed_option
@click.option(
    "--layout",
    type=click.Choice(["openfwi", "compact"]),
    default="openfwi",
    show_default=True,
    help="Compact is a sixth of the size, and slightly lossy.",
)
@click.option("--shard-size", type=int, default=500, show_default=True, help="Maps in a file.")
@click.option("--flip", is_flag=True, help="Also store each mirrored map's middle shot.")
@device_option
@jobs_option
@scheduler_option
def generate(out: Path, families: tuple[str, ...], **options: Any) -> None:
    """Write a data set of random maps and their shots. Run it again to resume."""
    with progress_bar("Generating") as progress:
        result = api.generate(out, families=families or api.FAMILIES, progress=progress, **options)
    kept = f", and kept {result.kept:,} that were there" if result.kept else ""
    click.echo(f"Wrote {result.written:,} samples to {result.out}{kept}")


@seismic.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=OUTPUT_FILE, required=True, help="A .png, .pdf or .svg file.")
@click.option("--index", type=int, default=0, help="Which item to draw, from 0.")
@acquisition_option
@click.option(
    "--sample-format", type=click.Choice(["ibm", "ieee"]), help="Overrides a SEG-Y header."
)
@click.option("--time-step", type=float, metavar="SECONDS", help="Overrides a SEG-Y header.")
def plot(source: Path, out: Path, **options: Any) -> None:
    """Draw a map or shots from SOURCE: a .npy or SEG-Y file, or a folder of samples."""
    click.echo(api.plot(source, out, **options))
    click.echo(f"Wrote {out}")


@seismic.command()
@click.option(
    "--out",
    type=OUTPUT_FOLDER,
    default="downdip-demo/seismic",
    show_default=True,
    help="The folder to write.",
)
@click.option(
    "--family", metavar="NAME", default="CurveFault_B", show_default=True, help="The kind of map."
)
@_seed_option
def demo(out: Path, family: str, seed: int) -> None:
    """Make a random map, simulate its shots, invert them and write a report."""
    for path in api.demo(out, family=family, seed=seed):
        click.echo(f"Wrote {path}")


@seismic.command("check-gpu")
@click.option("--count", type=int, default=500, show_default=True, help="Maps to time.")
@jobs_option
def check_gpu(count: int, jobs: int | None) -> None:
    """Check the CUDA path against the CPU, and time it."""
    from downdip.seismic.workflows import check_gpu as gpu_check

    result = gpu_check.check_gpu(count=count, jobs=jobs)
    click.echo(f"Device: {result.device}")
    for name, difference, limit in (
        ("Shots", result.shots_difference, gpu_check.SHOTS_TOLERANCE),
        ("Gradients, relative", result.gradient_difference, gpu_check.GRADIENT_TOLERANCE),
    ):
        click.echo(f"{name}: differ from the CPU's by {difference:.1e} (limit {limit:.0e})")
    for name, seconds in (
        ("Forward", result.forward_seconds),
        ("Gradient", result.gradient_seconds),
    ):
        if seconds is not None:
            click.echo(f"{name}: {1000 * seconds:.2f} ms a map")
    click.echo("Passed" if result.passed else "Failed")
    if not result.passed:
        raise SystemExit(SOME_FAILED)
