"""The table that a game's deals or matches make, and the measures that are summed from it."""

from dataclasses import dataclass
from functools import partial

from simcards.model.fields import Field, Measure, by_class, layout
from simcards.model.game import Game
from simcards.model.roles import holds_sets, pack_of

MATCH_FACTS = {
    "deals": "deals played",
    "lead_changes": "times that the lead passed to players who had no part in it",
    "decided_at": "the deal from which a winner never lost the lead",
    "comeback": "1 if a winner was alone in last place after the second deal or a later one, but not at the end",
    "tied": "1 if the win was shared",
}
MATCH_MEASURES = (
    Measure("Matches", "length in deals", of="deals"),
    Measure("Matches", "lead changes", of="lead_changes"),
    Measure("Matches", "winner in front for good from deal", of="decided_at"),
    Measure("Matches", "won from last place", of="comeback", percent=True),
    Measure("Matches", "shared wins", of="tied", percent=True),
)


@dataclass(frozen=True)
class Column:
    name: str
    meaning: str
    labels: tuple[str, ...] = ()


@by_class
def facts(game: type[Game], in_match: bool) -> tuple[tuple[str, Field], ...]:
    fields = layout(game).fields.items()
    return tuple((name, spec) for name, spec in fields if spec.fact and spec.lasts_match == in_match)


def fact_stems(game: type[Game], fact: str) -> tuple[str, ...]:
    """Gives the names of a fact's columns, less any seat. A set of a big pack takes one for each of its halves."""
    return (f"{fact}_low", f"{fact}_high") if pack_of(game).is_big and holds_sets(game, fact) else (fact,)


def measures(game: type[Game], in_match: bool) -> tuple[Measure, ...]:
    return MATCH_MEASURES if in_match else game.measures


def pooled_facts(game: type[Game], measure: Measure) -> frozenset[str]:
    return frozenset(
        name for name in measure.facts if measure not in MATCH_MEASURES and layout(game).fields[name].by_seat
    )


def _for_seats(players: int, name: str, meaning: str, labels: tuple[str, ...] = ()) -> list[Column]:
    return [Column(f"{name}_{seat}", meaning, labels) for seat in range(players)]


def columns(game: type[Game], players: int, in_match: bool) -> list[Column]:
    """Gives the columns after the game's number, in the order in which the engine writes them."""

    for_seats = partial(_for_seats, players)
    found = for_seats("score", "the total" if in_match else "the score") + for_seats("win", "the share of the win")
    found.append(Column("moves", "moves made, forced ones too"))
    if in_match:
        found += [Column(name, meaning) for name, meaning in MATCH_FACTS.items()]
    for name, spec in facts(game, in_match):
        for stem in fact_stems(game, name):
            found += for_seats(stem, spec.fact, spec.labels) if spec.by_seat else [Column(stem, spec.fact, spec.labels)]
    return found


def deal_columns(game: type[Game], players: int) -> list[Column]:
    """Gives the columns after the match's number, in a table with a row for each deal of some matches."""
    return [
        Column("deal", "the deals that the match had before this one"),
        *columns(game, players, in_match=False),
        Column("dealer", "the seat that dealt"),
        Column("ends_match", "1 in the last deal of a match"),
        *_for_seats(players, "total_after", "the total after the deal"),
        *_for_seats(players, "total", "the total before the deal"),
    ]
