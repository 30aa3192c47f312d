"""How much to train. The defaults made the shipped networks."""

from dataclasses import dataclass

from downdip.seismic.waves.acquisition import require_count


@dataclass(frozen=True)
class Plan:
    """``steps`` is for each of stage 1's ``folds``, and ``round_steps`` for each of stage 2's."""

    preset: str = "small"
    folds: int = 2
    steps: int = 3600
    rounds: int = 7
    round_steps: int = 1500
    seed: int = 0
    bfloat16: bool = False

    def check(self) -> None:
        for name, least in (
            ("folds", 2),
            ("steps", 1),
            ("rounds", 1),
            ("round_steps", 1),
            ("seed", 0),
        ):
            require_count(f"--{name.replace('_', '-')}", getattr(self, name), least=least)
