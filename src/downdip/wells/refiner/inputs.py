"""What the second stage sees of a well: images of TVT by column, and curves along the hole."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import Floats
from downdip.wells.tracking.calibration import STEP, Reference, build_reference
from downdip.wells.tracking.columns import BLOCK, OFFSETS, TARGET, distance_to_known
from downdip.wells.tracking.panel import MEMBERS, Panel

IMAGES = (
    *MEMBERS,
    "typewell misfit",
    "heel misfit",
    "offset misfit",
    "folded misfit",
    "folded support",
    "known",
    "reference",
    "mismatch",
    "cumulative",
    "from target",
    "from offsets",
)
CURVES = (
    "present",
    "logged",
    "residual",
    "misfit size",
    "noise",
    "typical mismatch",
    "contrast",
    "from heel",
    "near known",
    "tie sd",
    "offset sd",
    "offset dip sd",
    "spread",
    "grid spread",
    "hole slope",
    "dip",
    "offset dip",
    "wary shift",
    "grid shift",
    "blind shift",
)
SIGNED_IMAGES, SIGNED_CURVES = 3, 6
"""This many of the last of each change sign when the section is turned upside down."""
STRIDE = 16
"""The network takes a multiple of this many columns."""
_FOLD_GAP = 13
_USUAL_DIP = 0.02

INPUTS = ("members", "images", "curves")
Inputs = dict[str, np.ndarray]
"""The ``INPUTS``, each with channels first and then columns."""


def build_inputs(panel: Panel, guidance: Guidance | None) -> Inputs:
    """Every value is of order one, and zero where its source is absent."""
    images, curves = _images(panel, guidance), _curves(panel, guidance)
    count = len(panel.pooled.md)
    stacked = np.array([images[name] for name in IMAGES], np.float32)
    # The network reads pairs of cells; only the members keep every cell.
    halved = (stacked[..., ::2] + stacked[..., 1::2]) / 2
    along = np.array([np.broadcast_to(curves[name], count) for name in CURVES], np.float32)
    return {
        "members": panel.members.astype(np.float32),
        "images": np.clip(halved, -3.9, 3.9),
        "curves": np.clip(along, -6, 6),
    }


def upside_down(inputs: Inputs) -> Inputs:
    """The inputs of the mirror image of the well, in which every bed and dip is reversed."""
    images, curves = inputs["images"][..., ::-1].copy(), inputs["curves"].copy()
    images[-SIGNED_IMAGES:] *= -1
    curves[-SIGNED_CURVES:] *= -1
    return {"members": inputs["members"][..., ::-1], "images": images, "curves": curves}


def stack(wells: list[Inputs]) -> Inputs:
    """One batch, padded with empty columns."""
    count = STRIDE * -(-max(well["curves"].shape[1] for well in wells) // STRIDE)
    batch = {}
    for name, first in wells[0].items():
        batch[name] = np.zeros((len(wells), len(first), count, *first.shape[2:]), np.float32)
        for row, well in zip(batch[name], wells, strict=True):
            row[:, : well[name].shape[1]] = well[name]
    return batch


def _images(panel: Panel, guidance: Guidance | None) -> dict[str, Floats]:
    grid, pooled = panel.grid, panel.pooled
    columns, reference, tvt = grid.lattice.columns, grid.reference, pooled.tvt
    cells = np.rint((tvt + columns.gr_shift[:, None] - reference.tvt[0]) / STEP).astype(int)
    cells, place = np.clip(cells, 0, len(reference.tvt) - 1), columns.place[:, None]
    mismatch = reference.mismatch[place, cells]
    spread = np.hypot(mismatch, columns.noise[:, None])

    def misfit(expected: Floats) -> Floats:
        return np.nan_to_num(np.arcsinh((columns.gr[:, None] - expected) / spread))

    expected = reference.expected[place, cells]
    offset_misfit, heel_misfit = np.zeros_like(tvt), misfit(expected)
    if guidance and guidance.log:
        alone = build_reference(grid.well, grid.settings)
        offset_misfit = heel_misfit
        heel_misfit = misfit(alone.expected[alone.place_of(columns.md)[:, None], cells])
    folded, support = _fold(panel, expected)
    target, offsets = columns.pulls[:, TARGET].T[..., None], columns.pulls[:, OFFSETS].T[..., None]
    level = (pooled.probability * expected).sum(axis=1).mean()
    softened = gaussian_filter1d(panel.members, 0.8)
    return {
        **dict(zip(MEMBERS, np.log1p(softened / 1e-4) / 4, strict=True)),
        "typewell misfit": misfit(reference.plain[cells]),
        "heel misfit": heel_misfit,
        "offset misfit": offset_misfit,
        "folded misfit": misfit(folded),
        "folded support": np.log1p(support),
        "known": 2 * reference.known[place, cells],
        "reference": np.arcsinh((expected - level) / (2 * reference.typical_mismatch)),
        "mismatch": 2 * np.log(mismatch / reference.typical_mismatch),
        "cumulative": 2 * pooled.probability.cumsum(axis=1) - pooled.probability - 1,
        "from target": (tvt - target[0]) / 30,
        "from offsets": np.arcsinh((tvt - offsets[0]) / offsets[1]) * (offsets[2] > 0),
    }


def _fold(panel: Panel, expected: Floats) -> tuple[Floats, Floats]:
    """The GR that the rest of the lateral read at each cell, and how many columns read it."""
    pooled, gr = panel.pooled, panel.grid.lattice.columns.gr
    first = np.rint((pooled.first_tvt - pooled.first_tvt.min()) / pooled.cell).astype(int)
    at = np.arange(len(gr))[:, None], first[:, None] + np.arange(expected.shape[1])
    weight = gaussian_filter1d(pooled.probability, 0.5) * np.isfinite(gr)[:, None]
    laid = np.zeros((2, len(gr), at[1].max() + 1), np.float32)
    laid[0][at], laid[1][at] = weight, weight * np.nan_to_num(gr[:, None] - expected)
    near = _FOLD_GAP * uniform_filter1d(laid, _FOLD_GAP, axis=1, mode="constant")
    support, total = (layer[at] for layer in laid.sum(axis=1, keepdims=True) - near)
    support = np.maximum(support, 0)
    return expected + total / (support + 0.5), support


def _curves(panel: Panel, guidance: Guidance | None) -> dict[str, Floats | float]:
    well, reference, columns = panel.grid.well, panel.grid.reference, panel.grid.lattice.columns
    last, tvt = well.heel_rows - 1, panel.pooled.tvt
    means = (panel.members * tvt).sum(axis=2)
    spreads = np.sqrt((panel.members * (tvt - means[..., None]) ** 2).sum(axis=2))
    mean = panel.pooled.mean()
    residual, contrast = _compare(reference, columns.md, mean + columns.gr_shift, columns.gr)

    def dip(surface: Floats, start: float) -> Floats:
        slope = np.diff(surface, prepend=start) / columns.advance
        return np.arcsinh((slope - columns.trend) / _USUAL_DIP)

    start = well.known_tvt[last] + well.z[last]
    curves: dict[str, Floats | float] = {
        "present": 1.0,
        "logged": np.isfinite(columns.gr),
        "residual": np.arcsinh(residual),
        "misfit size": np.log(gaussian_filter1d(residual**2, 16) + 0.05),
        "noise": np.log((columns.noise + 0.1) / reference.typical_mismatch) + 1,
        "typical mismatch": 2 * np.log(reference.typical_mismatch / 9),
        "contrast": np.log(contrast + 0.05),
        "from heel": np.log((columns.md - well.md[last] + BLOCK) / 2000),
        "near known": 2 * np.exp(-distance_to_known(columns) / 200),
        "tie sd": np.log1p(well.known_sd),
        "spread": np.log((spreads[:2].mean(axis=0) + 0.3) / 2),
        "grid spread": np.log((spreads[2] + 0.3) / 2),
        "hole slope": dip(columns.z, well.z[last]),
        "dip": dip(mean + columns.z, start),
        **{
            f"{name} shift": np.arcsinh((means[i] - means[0]) / 3) for i, name in enumerate(MEMBERS)
        },
        **dict.fromkeys(("offset sd", "offset dip sd", "offset dip"), 0.0),
    }
    if guidance and (prior := guidance.structure):
        curves["offset sd"] = 2 / (1 + np.interp(columns.md, well.md, prior.sd) / 8)
        curves["offset dip sd"] = 2 / (1 + np.interp(columns.md, well.md, prior.dip_sd) / 0.01)
        curves["offset dip"] = dip(np.interp(columns.md, well.md, prior.surface), start)
    return curves


def _compare(reference: Reference, md: Floats, tvt: Floats, gr: Floats) -> tuple[Floats, Floats]:
    """Measured GR less that which a path implies, and the contrast near it, both in mismatches."""
    around = reference.predict(md[:, None], tvt[:, None] + np.linspace(-12, 12, 25))
    around = (around - reference.offset) / reference.gain / reference.typical_mismatch
    return np.nan_to_num(gr / reference.typical_mismatch - around[:, 12]), around.std(axis=1)
