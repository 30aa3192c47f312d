"""Every part that a system can be made of, in one place."""

from downdip.wells.corrections.backtest import HeelBacktest
from downdip.wells.corrections.bands import Bands
from downdip.wells.corrections.blends import Anchor, PathBlend, Selector
from downdip.wells.corrections.case import Case
from downdip.wells.corrections.datum import DatumScan
from downdip.wells.corrections.datum_head import DatumHead
from downdip.wells.corrections.hedge import MidpointHedge
from downdip.wells.corrections.networks import (
    GraphCorrection,
    RoutedLegendre,
    StateSpaceCorrection,
    Warp,
)
from downdip.wells.corrections.projection import Projection
from downdip.wells.corrections.structure import (
    ContactReconstruction,
    FormationSurface,
    StructuralField,
)
from downdip.wells.corrections.trees import TreeStack
from downdip.wells.systems.system import System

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
