"""How much to train."""

from dataclasses import dataclass

from downdip.seismic.waves.acquisition import require_count


@dataclass(frozen=True)
class Plan:
    """``steps`` is for each of stage 1's ``folds``, and ``round_steps`` for each of stage 2's.

    ``robust_steps`` is for the member of stage 1 that reads other solvers' recordings. When
    training starts from a model, no ``steps`` or no ``rounds`` leave that part as it is.
    """

    preset: str = "small"
    folds: int = 2
    steps: int = 3600
    rounds: int = 7
    round_steps: int = 1500
    seed: int = 0
    bfloat16: bool = False
    robust_steps: int = 2000

    def check(self, *, from_model: bool) -> None:
        for name, least in (
            ("folds", 2),
            ("steps", int(not from_model)),
            ("rounds", int(not from_model)),
            ("round_steps", 1),
            ("seed", 0),
            ("robust_steps", 1),
        ):
            require_count(f"`{name}`", getattr(self, name), least=least)
