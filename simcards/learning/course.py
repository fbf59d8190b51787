"""All that decides how a policy comes out."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from simcards.catalog.setup import Setup

PUPIL = "learned:pupil"  # the policy in training, as a bot


class Falling(NamedTuple):
    """A setting that changes evenly from the start of training to its end, but stops at 0."""

    start: float
    end: float

    def at(self, progress: float) -> float:
        return max(self.start + (self.end - self.start) * progress, 0.0)


class Recipe(NamedTuple):
    """Rewards are in standard deviations. `PolicyState` says what each setting does; `benchmarks/recipe.py` tries others."""

    rate: Falling = Falling(0.01, 0.0)
    curiosity: Falling = Falling(0.03, 0.002)
    bidding_curiosity: Falling = Falling(0.04, 0.02)
    doubt: Falling = Falling(0.15, -0.1)
    memory: Falling = Falling(0.9, 0.9)


USUAL_RECIPE = Recipe()


@dataclass(frozen=True)
class Course:
    subject: Setup
    deals: int
    seed: int = 0
    against: str | None = None  # the bot in the other seats; without one, the policy sits in all
    recipe: Recipe = USUAL_RECIPE

    @property
    def line_ups(self) -> list[Setup]:
        """The steps take these in turn."""
        field = replace(self.subject, seed=self.seed, lanes=False).with_bots([self.against or PUPIL])
        return [field.with_seats(dict.fromkeys(side, PUPIL)) for side in field.sides] if self.against else [field]
