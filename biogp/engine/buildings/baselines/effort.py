"""How hard each search for building terms tries."""

from typing import NamedTuple

from biogp.engine.params.presets import SEARCH_ROWS


class Effort(NamedTuple):
    rows: int  # of more, terms are chosen on a sample. They are always tuned on all
    balance_points: int  # that the catalogue offers for each hinge
    patience: int  # generations with no gain, each of which tries every term about twice
    prey_share: float  # of the usual population
    tuning_steps: int  # at most, on the balance points of a set of terms


# For the terms that are shown, which another seed should find too.
THOROUGH = Effort(rows=SEARCH_ROWS, balance_points=10, patience=30, prey_share=1, tuning_steps=8)
# For terms that only give residuals. The hours of one day tell much the same, so a sample will do.
# With fewer balance points, what is learned would change more often with the weather's last digit.
PILOT = Effort(rows=2048, balance_points=10, patience=8, prey_share=1, tuning_steps=8)
# For a fold, whose terms are never shown. Tuning brings a balance point from wherever it starts.
ROUGH = Effort(rows=1024, balance_points=5, patience=4, prey_share=0.5, tuning_steps=2)
