"""These types hold what a checked claim says."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

from simcards.catalog.setup import Setup
from simcards.query import Expression
from simcards.stats.estimates import Limits
from simcards.support.errors import InputError, brief


@dataclass(frozen=True)
class OfRow:
    """This term is an expression's value in each game: a claim's `mean`, or its `always`."""

    setup: Setup
    where: Expression | None
    expression: Expression
    range: Limits | None  # as the claim declares it


@dataclass(frozen=True)
class OfHero:
    """This term is what a bot gains in each game. The names and the seat are as the file gives them."""

    setup: Setup
    where: Expression | None
    hero: str
    field: str
    baseline: str | None
    ally: str | None
    seat: object
    measure: str  # "edge", "lead" or "harm"


Term = OfRow | OfHero


@dataclass(frozen=True)
class Region:
    """A mean is claimed to lie strictly between two ends, of which one may be infinite."""

    low: float
    high: float
    key: str  # the one that set it: "above", "below", "between" or "margin"

    @property
    def ends(self) -> tuple[float, ...]:
        """The ends are those of `low` and `high` that are finite."""
        return tuple(end for end in (self.low, self.high) if math.isfinite(end))

    @property
    def denies_edge(self) -> bool:
        return self.key == "margin" and math.isfinite(self.high)


@dataclass(frozen=True)
class Part:
    """A part is one statement, as one line-up plays it. A claim without parts has one, whose name is empty."""

    section: str  # the name of its [[claim.part]]
    statement: str  # that name with the choices of `vary`
    bot: str  # of `across`, or empty
    text: str
    terms: tuple[Term, ...]  # the second, if any, is subtracted
    region: Region | None  # None for a rule about every game
    absolute: bool
    in_deviations: bool
    budget: int | None
    sample: int | None
    aside: bool  # reported, but left out of the claim's verdict
    what: str  # the quantity as a player would say it
    versus: str  # how the second term differs, as KEY=VALUE
    placebo: bool  # the baseline, or the second term, has the placebo of each habit

    @property
    def name(self) -> str:
        return ",".join(filter(None, (self.statement, self.bot and f"bots={self.bot}")))

    @property
    def setup(self) -> Setup:
        return self.terms[0].setup

    @property
    def is_about_hero(self) -> bool:
        return isinstance(self.terms[0], OfHero)


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    source: str
    opinion: bool
    parts: tuple[Part, ...]
    file: str | None  # None for a built-in claim, and for a dictionary
    is_dictionary: bool

    def id_of(self, name: str) -> str:
        """Gives the full id of a part or a statement."""
        return f"{self.id}/{name}" if name else self.id


@contextlib.contextmanager
def naming(claim: str | int, file: str | None) -> Iterator[None]:
    """Adds to any refusal which claim it is about, by its id or else by its place in the file."""
    try:
        yield
    except InputError as error:
        name = brief(claim) if isinstance(claim, str) else f"number {claim}"
        raise InputError(f"claim {name}{f' in {file}' if file else ''}: {error}") from None
