"""The default method: a panel of trackers, refined by a network."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from downdip.learning.model_folder import Model
from downdip.runtime.extras import require_extra
from downdip.wells.method import FitOptions, Query
from downdip.wells.model.estimate import Estimate, Posterior
from downdip.wells.model.well import InterpretedWell
from downdip.wells.refiner.inputs import Inputs, build_inputs
from downdip.wells.refiner.running import ONNX, refine, shipped_model, strangeness
from downdip.wells.tracking.panel import MEMBERS, Panel, PanelSettings, run_panel
from downdip.wells.tracking.readout import calibrate

_NOTED_STRANGENESS = 0.25
_UNREFINED_SHARE = 0.3
"""The network's band is exact on the simulator, and a little narrow on any other rock."""


def track_auto(query: Query) -> Estimate:
    """TVT on every row, from the refined posterior."""
    model = query.model or shipped_model()
    settings = PanelSettings.of(model.settings)
    panel = run_panel(query.well, settings, query.guidance, query.constrain)
    posterior, notes = refine_panel(panel, build_inputs(panel, query.guidance), model)
    return panel.grid.readout.estimate(posterior, panel.paths, notes)


def refine_panel(panel: Panel, inputs: Inputs, model: Model) -> tuple[Posterior, tuple[str, ...]]:
    """The network's posterior, which gives way to the grid tracker's on an unfamiliar well."""
    doubt, trait = strangeness(inputs, model.settings["familiar"])
    columns, settings = panel.grid.lattice.columns, panel.grid.settings
    # The grid tracker assumes least about the rock, so it is the one to fall back on.
    grid = replace(panel.pooled, probability=panel.members[MEMBERS.index("grid")])
    tracked = calibrate(grid, columns, settings).probability
    unrefined = calibrate(panel.pooled, columns, settings).probability
    refined = refine(model.files[ONNX], inputs)
    refined += _UNREFINED_SHARE * (unrefined - refined)
    refined += doubt * (tracked - refined)
    note = (
        f"This well's {trait} is unlike that of the wells that the network was trained on, so "
        f"the grid tracker gives {doubt:.0%} of the answer."
    )
    return replace(grid, probability=refined), (note,) if doubt >= _NOTED_STRANGENESS else ()


def fit_auto(wells: Sequence[InterpretedWell], options: FitOptions) -> Model:
    """Fine-tune the network on these wells."""
    purpose = "Fitting auto, unlike --method grid,"
    require_extra("train", purpose, "torch", "onnxscript", "safetensors")
    from downdip.wells.refiner.fitting import fine_tune

    with TemporaryDirectory() as scratch:
        return fine_tune(wells, options, options.work or Path(scratch))
