"""Every part that a system can be made of, in one place."""

from downdip.wells.published.corrections.backtest import HeelBacktest
from downdip.wells.published.corrections.bands import Bands
from downdip.wells.published.corrections.blends import Anchor, PathBlend, Selector
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.datum import DatumScan
from downdip.wells.published.corrections.datum_head import DatumHead
from downdip.wells.published.corrections.hedge import MidpointHedge
from downdip.wells.published.corrections.networks import (
    GraphCorrection,
    RoutedLegendre,
    StateSpaceCorrection,
    Warp,
)
from downdip.wells.published.corrections.projection import Projection
from downdip.wells.published.corrections.structure import (
    ContactReconstruction,
    FormationSurface,
    StructuralField,
)
from downdip.wells.published.corrections.trees import TreeStack
from downdip.wells.published.system import System

__all__ = [
    "Anchor",
    "Bands",
    "Case",
    "ContactReconstruction",
    "DatumHead",
    "DatumScan",
    "FormationSurface",
    "GraphCorrection",
    "HeelBacktest",
    "MidpointHedge",
    "PathBlend",
    "Projection",
    "RoutedLegendre",
    "Selector",
    "StateSpaceCorrection",
    "StructuralField",
    "System",
    "TreeStack",
    "Warp",
]
