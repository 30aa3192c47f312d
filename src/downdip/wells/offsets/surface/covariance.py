"""How the surface varies: parts that wells share across the map, and parts private to each.

The private parts hold small structure and the interpreter's error. Each function returns one
matrix for each part, of unit size; the sizes are variances of dip, or of height per foot of
distance for the parts that move in steps, as faults do.
"""

import numpy as np

from downdip.wells.model.well import Floats

FOLD_LENGTHS = (1000.0, 3000.0, 9000.0)
FAULT_LENGTH = 3000.0
PRIVATE_LENGTHS = (500.0, 1600.0)
SHARED_PARTS = len(FOLD_LENGTHS) + 1
TYPICAL_SIZES = np.array([0.006, 0.007, 0.007, 0.035, 0.006, 0.006, 0.025]) ** 2
"""Folds, shared steps, private folds and private steps, before any well is seen."""


def shared_parts(distance: Floats) -> list[Floats]:
    """Covariances between points ``distance`` ft apart on the map."""
    squared = distance * distance
    folds = [length**2 * np.exp(squared * (-0.5 / length**2)) for length in FOLD_LENGTHS]
    return [*folds, FAULT_LENGTH / 2 * np.exp(distance / -FAULT_LENGTH)]


def private_parts(distance: Floats) -> list[Floats]:
    """Covariances, up to a constant, between points ``distance`` ft apart along one well."""
    folds = [
        (length + distance) * length * np.exp(distance / -length) for length in PRIVATE_LENGTHS
    ]
    return [*folds, distance / -2]
