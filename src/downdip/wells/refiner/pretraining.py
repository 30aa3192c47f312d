"""Rebuild the shipped weights: ``python -m downdip.wells.refiner.pretraining --help``."""

from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from pathlib import Path

import click

from downdip.learning.model_folder import Model, refuse_foreign, save_model
from downdip.learning.training import Schedule, is_first_process, train
from downdip.runtime.journal import fingerprint
from downdip.runtime.parallel import Progress
from downdip.wells.refiner import training
from downdip.wells.refiner.examples import Batches, load_example, make_examples
from downdip.wells.refiner.network import Refiner
from downdip.wells.refiner.running import familiar_ranges
from downdip.wells.simulation.cases import simulate_cases
from downdip.wells.simulation.library import Library
from downdip.wells.simulation.library_files import read_library
from downdip.wells.tracking.panel import PanelSettings

HELD_OUT = ("el-dorado", "thrall")
CREDITS = (
    "The source of this material is the Kansas Geological Survey website at "
    "http://www.kgs.ku.edu/. All Rights Reserved.",
    "Horizons: Sergey Alyaev, geosteering-no/inversion_school_geosteering, CC BY 4.0.",
)
_CHECK_SEEDS = {"training rock": 1_000_000, "held-out rock": 2_000_000}
_CHECK_SHARE = 0.03


def pretrain(
    library: Library,
    work: Path,
    *,
    fields: int,
    schedule: Schedule,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train on simulated ``fields``, and score on fresh ones, some of rock that was held out."""
    settings = PanelSettings()
    work = work / fingerprint(asdict(settings), *(log.gr for log in library.logs))[:12]
    seen, unseen = (
        replace(library, logs=tuple(log for log in library.logs if (log.field in HELD_OUT) == held))
        for held in (False, True)
    )

    def examples(first: int, count: int, rock: Library) -> list[Path]:
        seeds = [(str(seed), seed) for seed in range(first, first + count)]
        cases = partial(simulate_cases, library=rock)
        return [*chain(*make_examples(work, seeds, cases, settings, jobs=jobs, progress=progress))]

    checks = {
        name: examples(first, max(round(_CHECK_SHARE * fields), 1), rock)
        for (name, first), rock in zip(_CHECK_SEEDS.items(), (seen, unseen), strict=True)
    }
    files = examples(0, fields, seen)
    checkpoint = work / f"checkpoint-{fields}.safetensors"
    network = train(
        Refiner,
        Batches(files),
        training.refiner_loss,
        schedule,
        checkpoint=checkpoint,
        progress=progress,
    )
    model = training.pack(network, settings, familiar_ranges(map(load_example, files)), files[0])
    stages = {
        "first stage": lambda example: example["members"][:2].astype(float).mean(axis=0),
        "second stage": training.refined_by(model),
    }
    scores = {
        name: {"wells": len(held)}
        | {
            stage: training.summarise(training.score_examples(answer, held))
            for stage, answer in stages.items()
        }
        for name, held in checks.items()
    }
    data = {
        "wells": f"{len(files):,}, all simulated",
        "log fields": sorted({log.field for log in seen.logs}),
        "held-out log fields": sorted({log.field for log in unseen.logs}),
        "schedule": asdict(schedule),
    }
    return replace(model, data=data, scores=scores)


@click.command()
@click.option("--logs", type=click.Path(exists=True), help="The folder of Kansas logs.")
@click.option("--horizons", type=click.Path(exists=True), help="The folder of horizons.")
@click.option("--work", type=Path, required=True, help="Examples and checkpoints; 2 MB a field.")
@click.option("--out", type=Path, required=True, help="The model folder to write.")
@click.option("--fields", default=4000, show_default=True, help="Simulated fields of six wells.")
@click.option("--steps", default=11000, show_default=True, help="Batches of eight wells.")
@click.option("--bfloat16", is_flag=True, help="Faster where the hardware has it.")
@click.option("--jobs", type=click.IntRange(min=1), help="Cores that make examples.")
def main(
    logs: str | None,
    horizons: str | None,
    work: Path,
    out: Path,
    fields: int,
    steps: int,
    bfloat16: bool,
    jobs: int | None,
) -> None:
    """Pretrain the second stage of `auto`. The same call resumes an interrupted one."""

    def progress(done: int, total: int) -> None:
        if done % 200 == 0 or done == total:
            click.echo(f"{done:,} of {total:,}", err=True)

    refuse_foreign(out)
    schedule = Schedule(steps, rate=1.2e-3, half_precision=bfloat16)
    library = read_library(logs, horizons)
    model = pretrain(library, work, fields=fields, schedule=schedule, jobs=jobs, progress=progress)
    if is_first_process():
        credits = [line for line, used in zip(CREDITS, (logs, horizons), strict=True) if used]
        save_model(replace(model, data={**model.data, "credits": credits}), out)
        click.echo(model.scores)


if __name__ == "__main__":
    main()
