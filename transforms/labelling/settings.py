"""The choices that shape labels, apart from the oracles so that it is cheap to import."""

from dataclasses import dataclass

ORACLES = ("greedy", "best_pair")
SALIENT_BY = ("lemma", "stem")


@dataclass(frozen=True)
class LabelSettings:
    """The counterparts of the flags of the same names. Bad choices raise `ValueError`."""

    oracle_min_gain: int = 1
    oracle: str = "greedy"
    oracle_reuse: bool = False
    salient_by: str = "lemma"

    def __post_init__(self) -> None:
        if self.oracle_min_gain < 1:
            raise ValueError(f"oracle_min_gain must be at least 1, not {self.oracle_min_gain}.")
        for name, known in (("oracle", ORACLES), ("salient_by", SALIENT_BY)):
            if (value := getattr(self, name)) not in known:
                raise ValueError(f"{name} must be {' or '.join(known)}, not {value!r}.")
        if self.oracle != "greedy" and self.oracle_min_gain != 1:
            raise ValueError("oracle_min_gain applies only to the greedy oracle.")
