"""Corrections made by small networks. Only ``fit`` imports torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from downdip.learning.inference import run_network
from downdip.runtime.errors import InputError
from downdip.wells.method import FitOptions
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.linear import DOSE, FREE, fit_weights
from downdip.wells.published.corrections.network_inputs import graph_signals, warp_signals
from downdip.wells.published.corrections.signals import FEET, Signals, parent_signals
from downdip.wells.published.corrections.step import Example, Learned, Learner, members, unpack

if TYPE_CHECKING:
    from downdip.wells.published.nets.members import Build

_NETWORK = "network.onnx"


@dataclass(frozen=True)
class Warp(Learner):
    """Blend in ``share`` of a network's own path, which owes nothing to the trackers.

    With ``mixtures`` above 1 its head is a mixture density, whose spread widens the band.
    """

    share: float = 0.3
    mixtures: int = field(default=1, repr=False)
    name = "warp"

    def __post_init__(self) -> None:
        if self.mixtures < 1:
            raise InputError(f"WARP is given {self.mixtures} mixtures. Give 1 or more.")

    def fit(self, examples: Sequence[Example], options: FitOptions) -> Learned:
        """Train on the true paths."""
        from downdip.wells.published.nets.warp import WarpNet

        signals = [warp_signals(each.case) for each in examples]
        build = partial(WarpNet, mixtures=self.mixtures)
        return _train(build, examples, signals, [[each.truth] for each in examples], options)

    def apply(self, case: Case, estimate: Estimate, learned: Learned) -> Estimate:
        """Blend."""
        upright, flipped = _both_ways(case, warp_signals(case), learned)
        path, spread = (upright[0] - flipped[0]) / 2, (upright[1] + flipped[1]) / 2
        found = case.shifted(estimate, self.share * (path - case.path(estimate)))
        wider = case.stations.band_rows(self.share * spread) if spread.any() else 0.0
        return replace(found, p10=found.p10 - wider, p90=found.p90 + wider)


@dataclass(frozen=True)
class RoutedLegendre(Learner):
    """``share`` of a degree-5 Legendre correction, clipped, then dosed from 0 to 1 by a router."""

    share: float = 0.25
    limit: float = 8.0
    name = "routed-legendre"

    def fit(self, examples: Sequence[Example], options: FitOptions) -> Learned:
        """Train the network, then the router on the network's out-of-fold corrections."""
        from downdip.wells.published.nets.temporal import LegendreNet

        signals = [parent_signals(each.case, each.path) for each in examples]
        learned = _train(LegendreNet, examples, signals, [[e.error] for e in examples], options)
        routed = [self._route(e.case, s, learned) for e, s in zip(examples, signals, strict=True)]
        proposed = [np.outer(risks, shift) for risks, shift in routed]
        return {**learned, "router.npy": fit_weights(examples, proposed, FREE, prior_wells=30)}

    def apply(self, case: Case, estimate: Estimate, learned: Learned) -> Estimate:
        """Add the dosed correction."""
        risks, shift = self._route(case, parent_signals(case, case.path(estimate)), learned)
        dose = np.clip(case.answer(unpack(learned["router.npy"])) @ risks, *DOSE)
        return case.shifted(estimate, dose * shift)

    def _route(self, case: Case, signals: Signals, learned: Learned) -> tuple[Floats, Floats]:
        """The router's summaries of the well, and the correction before its dose."""
        (raw,) = _run(case, signals, learned)
        risks = np.r_[1, np.log1p(np.abs(raw).mean()), signals.plain.mean(axis=1)]
        return risks, case.ease * np.clip(self.share * raw, -self.limit, self.limit)


@dataclass(frozen=True)
class GraphCorrection(Learner):
    """A temporal network that also pools the nearest wells, clipped and at a learned dose."""

    limit: float = 8.0
    name = "graph-tcn"

    def fit(self, examples: Sequence[Example], options: FitOptions) -> Learned:
        """Train the network, then its dose."""
        from downdip.wells.published.nets.temporal import GraphNet

        signals = [graph_signals(each.case, each.path) for each in examples]
        learned = _train(GraphNet, examples, signals, [[e.error] for e in examples], options)
        shifts = [self._shift(e.case, s, learned) for e, s in zip(examples, signals, strict=True)]
        return {**learned, "dose.npy": fit_weights(examples, shifts, DOSE)}

    def apply(self, case: Case, estimate: Estimate, learned: Learned) -> Estimate:
        """Add the dosed correction."""
        shift = self._shift(case, graph_signals(case, case.path(estimate)), learned)
        return case.shifted(estimate, case.answer(unpack(learned["dose.npy"])) @ shift)

    def _shift(self, case: Case, signals: Signals, learned: Learned) -> Floats:
        return case.ease * np.clip(_run(case, signals, learned), -self.limit, self.limit)


@dataclass(frozen=True)
class StateSpaceCorrection(Learner):
    """Two bidirectional state-space networks: one gives the path, the other the parent's error."""

    direct: float = 0.075
    residual: float = 0.5
    limit: float = 8.0
    name = "state-space"

    def fit(self, examples: Sequence[Example], options: FitOptions) -> Learned:
        """Train both."""
        from downdip.wells.published.nets.state_space import DualStateSpace

        signals = [parent_signals(each.case, each.path) for each in examples]
        targets = [[each.truth, each.error] for each in examples]
        return _train(DualStateSpace, examples, signals, targets, options)

    def apply(self, case: Case, estimate: Estimate, learned: Learned) -> Estimate:
        """Add a fixed share of each one's clipped shift."""
        path = case.path(estimate)
        direct, residual = _run(case, parent_signals(case, path), learned)
        shifts = np.clip([direct - path, residual], -self.limit, self.limit)
        return case.shifted(estimate, case.ease * (np.array([self.direct, self.residual]) @ shifts))


def _train(
    build: "Build",
    examples: Sequence[Example],
    signals: Sequence[Signals],
    targets: Sequence[Sequence[Floats]],
    options: FitOptions,
) -> Learned:
    from downdip.wells.published.nets.members import train_members

    arrays = {
        "signed": np.array([each.signed for each in signals]),
        "plain": np.array([each.plain for each in signals]),
        "target": np.array(targets, np.float32) / np.float32(FEET),
        "weight": np.array([each.weight for each in examples], np.float32),
    }
    return {_NETWORK: train_members(build, arrays, members(examples, np.array), options)}


def _both_ways(case: Case, signals: Signals, learned: Learned) -> Floats:
    """The outputs, in feet, for the section as it is and upside down."""
    inputs = {
        "signed": np.array([signals.signed, -signals.signed]),
        "plain": np.array([signals.plain, signals.plain]),
    }
    return FEET * case.answer(run_network(learned[_NETWORK], inputs)[0].astype(float))


def _run(case: Case, signals: Signals, learned: Learned) -> Floats:
    upright, flipped = _both_ways(case, signals, learned)
    return (upright - flipped) / 2
