"""What a few deals show of the way that a game opens: who leads, and whether it starts with a choice of words."""

from dataclasses import dataclass, replace

from simcards.analyses.report.study import Study, once
from simcards.catalog.referee import Deal
from simcards.catalog.setup import Setup
from simcards.model.decisions import Decision
from simcards.model.game import Game, decision_named
from simcards.scheduler.logs import logged_games

PILOT_DEALS = 64


@dataclass(frozen=True)
class Opening:
    """The first choice of every deal, where that is among words."""

    decision: Decision
    seat: int
    place: int  # among the moves of the deal


@once
def pilot(study: Study, setup: Setup) -> list[Deal]:
    """A few deals among random players, the same for every seed."""
    return [deal for (deal,) in logged_games(replace(setup.with_bots("random"), seed=0), 0, PILOT_DEALS)]


def leader(study: Study) -> int | None:
    """The seat that plays the first card of a deal, if that is always the same one."""
    players = [[move.seat for move in deal.moves if move.decision == "play"] for deal in pilot(study, study.deals)]
    leaders = {seats[0] for seats in players if seats}
    return leaders.pop() if len(leaders) == 1 else None


def _first_choice(game: type[Game], deal: Deal) -> Opening | None:
    for place, move in enumerate(deal.moves):
        kind = decision_named(game, move.decision)
        if move.choices > 1 and not kind.chance:
            return Opening(kind, move.seat, place) if kind.words else None
    return None


def opening(study: Study, setup: Setup) -> Opening | None:
    found = {_first_choice(study.game, deal) for deal in pilot(study, setup)}
    return found.pop() if len(found) == 1 else None
