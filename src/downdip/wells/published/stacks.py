"""The two published systems, step by step. The steps load numba, so they are imported late."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from downdip.wells.published.system import System


def pf_stack(tree_loss: Literal["l2", "l1"] = "l2", mixtures: int = 1) -> "System":
    """Danil Malyshev's final system. ``mixtures`` above 1 gives WARP a mixture-density head."""
    from downdip.wells.published import parts

    steps = (
        parts.Selector(partner=0.35),
        parts.FormationSurface(),
        parts.TreeStack(tree_loss),
        parts.HeelBacktest(),
        parts.Warp(0.30, mixtures),
        parts.Projection(4, "tukey", share=0.75, warm_up=500, smoothing=51),
        parts.Bands(),
    )
    return parts.System("pf-stack", 192, steps)


def bounded_stack() -> "System":
    """Pilkwang Kim's final system."""
    from downdip.wells.published import parts

    steps = (
        parts.Selector(),
        parts.FormationSurface(),
        parts.TreeStack(),
        parts.Anchor(0.30, "selector"),
        parts.DatumScan(),
        parts.Projection(5, "cauchy", share=0.75),
        parts.PathBlend(("selector", "tree-stack")),
        parts.ContactReconstruction(),
        parts.HeelBacktest(),
        parts.MidpointHedge(),
        parts.RoutedLegendre(),
        parts.GraphCorrection(),
        parts.DatumHead(),
        parts.StateSpaceCorrection(direct=0.075, residual=0.5),
        parts.StructuralField(),
        parts.Bands(),
    )
    return parts.System("bounded-stack", 128, steps)
