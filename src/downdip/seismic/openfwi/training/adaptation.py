"""Self-training: a map inverted from unlabelled recordings, and simulated again, is an exact pair.

The map may be wrong for those recordings, but it is of their kind, and right for its own.
"""

from pathlib import Path

import numpy as np

from downdip.runtime.parallel import Progress
from downdip.seismic.io.folders import Samples, open_samples
from downdip.seismic.io.recordings import Recordings
from downdip.seismic.openfwi.batch import Batch
from downdip.seismic.openfwi.datasets import write_pairs
from downdip.seismic.openfwi.networks import Networks
from downdip.seismic.openfwi.solving import Method


def own_pairs(
    unlabelled: Recordings,
    networks: Networks,
    polish: int,
    folder: Path,
    jobs: int | None,
    progress: Progress | None,
) -> Samples:
    """Pairs from the maps that ``networks`` find, kept in ``folder``. Refused samples give none."""
    if not any(folder.glob("compact*.npy")):
        batch = Batch(unlabelled, Method(networks, polish=polish))
        with batch.journal(folder / ".journal") as journal:
            answers = batch.answers(journal, jobs=jobs, progress=progress)
            maps = [each.solution.speeds for each in answers if each.solution]
            write_pairs(folder, np.stack(maps)[:, None], jobs)
    return open_samples(folder)
