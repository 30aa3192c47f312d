"""Examples for the second stage, kept on disk so that a killed run loses none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TypeVar

import numpy as np

from downdip.runtime.files import atomic_path, write_text
from downdip.runtime.parallel import Progress, run_tasks
from downdip.wells.refiner.inputs import Inputs, build_inputs, stack, upside_down
from downdip.wells.simulation.cases import Case
from downdip.wells.tracking._evidence_kernels import CELLS
from downdip.wells.tracking.panel import PanelSettings, run_panel

Source = TypeVar("Source")
_PATHS = 1536
"""Fewer than in use, which makes examples three times as fast and only a little noisier."""
_IMAGE_STEPS = 32
_LONGEST = 256


def make_examples(
    folder: Path,
    sources: Sequence[tuple[str, Source]],
    cases: Callable[[Source], Iterable[Case]],
    settings: PanelSettings,
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[list[Path]]:
    """The files of each named source's cases. Sources that ``folder`` has already are skipped."""
    missing = [(name, source) for name, source in sources if not (folder / f"{name}.txt").exists()]
    make = partial(_encode_all, cases, replace(settings, paths=min(_PATHS, settings.paths)))
    made = run_tasks(
        make, (source for _, source in missing), total=len(missing), jobs=jobs, progress=progress
    )
    for (name, _), examples in zip(missing, made, strict=True):
        files = [f"{name}-{index}-{length}.npz" for index, (length, _) in enumerate(examples)]
        for file, (_, content) in zip(files, examples, strict=True):
            with atomic_path(folder / file) as scratch:
                scratch.write_bytes(content)
        write_text(folder / f"{name}.txt", "\n".join(files))
    return [
        [folder / file for file in (folder / f"{name}.txt").read_text().split()]
        for name, _ in sources
    ]


def _encode_all(
    cases: Callable[[Source], Iterable[Case]], settings: PanelSettings, source: Source
) -> list[tuple[int, bytes]]:
    encoded = []
    for case in cases(source):
        panel = run_panel(case.truth.well, settings, case.guidance)
        inputs, window, content = build_inputs(panel, case.guidance), panel.pooled, BytesIO()
        tvt = np.interp(window.md, case.truth.well.md, case.truth.tvt)
        np.savez(
            content,
            members=inputs["members"].astype(np.float16),
            images=np.rint(inputs["images"] * _IMAGE_STEPS).astype(np.int8),
            curves=inputs["curves"],
            truth=((tvt - window.first_tvt) / window.cell)[None].astype(np.float32),
        )
        encoded.append((len(tvt), content.getvalue()))
    return encoded


def load_example(path: Path) -> Inputs:
    """The inputs, and ``truth`` as a fractional cell."""
    with np.load(path) as stored:
        return {**stored, "images": stored["images"] / np.float32(_IMAGE_STEPS)}


class Batches:
    """Draws examples of about one length, each as it is or upside down."""

    def __init__(self, files: Iterable[Path], size: int = 8) -> None:
        self._files = sorted(files, key=lambda file: (int(file.stem.rsplit("-", 1)[1]), file.name))
        self._size = size

    def __call__(self, rng: np.random.Generator) -> Inputs:
        count = len(self._files)
        reach = max(count // 30, self._size)
        chosen = np.abs(rng.integers(count) + rng.integers(-reach, reach + 1, self._size))
        chosen = np.where(chosen < count, chosen, (-1 - chosen) % count)
        return stack([self._varied(load_example(self._files[index]), rng) for index in chosen])

    @staticmethod
    def _varied(example: Inputs, rng: np.random.Generator) -> Inputs:
        length = example["truth"].shape[1]
        first = rng.integers(max(length - _LONGEST, min(length - 1, 1)) + 1)
        example = {name: array[:, first : first + _LONGEST] for name, array in example.items()}
        if rng.random() < 0.5:
            return upside_down(example) | {"truth": CELLS - 1 - example["truth"]}
        return example
