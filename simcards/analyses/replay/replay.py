"""What happened in that one?"""

from collections.abc import Iterator
from dataclasses import dataclass

from simcards.analyses.replay.redaction import Onlooker
from simcards.catalog.referee import Deal, Move, Referee, snapshot
from simcards.catalog.registry import blaming
from simcards.catalog.setup import Setup
from simcards.model.changes import changes
from simcards.model.game import decision_named
from simcards.model.sides import take_sides
from simcards.scheduler.logs import logged_games
from simcards.scheduler.schedule import Schedule
from simcards.support.arrays import StopFlag

DEALS_A_CHUNK, MATCHES_A_CHUNK = 128, 8  # few, so that the first game shows at once


@dataclass(frozen=True)
class Played:
    """One deal or match, as it was played."""

    setup: Setup
    number: int
    deals: list[Deal]


@dataclass(frozen=True)
class Remark:
    seat: int
    sentence: str


@dataclass(frozen=True)
class Line:
    """Moves that belong together, such as a trick, with what the game's narrator says of them."""

    heading: str
    moves: list[Move]
    outcome: str
    changes: list[str]  # to the game's own public fields, and to cards besides those of the moves
    is_open: bool = False  # the deal is unfinished, and the line will go on


@dataclass(frozen=True)
class Scoring:
    seat: int
    score: int
    reason: str
    total_before: int
    total: int


@dataclass(frozen=True)
class DealStory:
    deal: Deal
    events: list[Remark | Line]
    scorings: list[Scoring]


@dataclass(frozen=True)
class Story:
    played: Played
    deals: list[DealStory]
    winners: list[int]  # of a match


@dataclass(frozen=True)
class _Logging:
    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Played]:
        games = logged_games(self.setups[0], first, count, stop)
        return [Played(self.setups[0], number, deals) for number, deals in enumerate(games, first)]


def played_games(setup: Setup, numbers: range, schedule: Schedule) -> Iterator[Played]:
    most = MATCHES_A_CHUNK if setup.in_match else DEALS_A_CHUNK
    for chunk in schedule.results(_Logging((setup,)), numbers, most=most):
        yield from chunk


def played_game(setup: Setup, number: int) -> Played:
    return _Logging((setup,))(number, 1, None)[0]


def deal_events(referee: Referee, deal: Deal, onlooker: Onlooker) -> Iterator[Remark | Line]:
    """Plays a deal's moves, and tells of them."""
    game, heading, moves = referee.game, "", list[Move]()
    referee.start(deal)
    line_start = snapshot(game)
    line_start.clear()
    take_sides(line_start)
    if set_up := [*changes(line_start, game, moved=0), *onlooker.cards_moved(line_start, game, referee.card_events, 0)]:
        yield Line("start", [], "", set_up)
    told, named = len(referee.card_events), 0
    for made, move in enumerate(deal.moves):
        if move.remark:
            yield Remark(move.seat, game.wording(move.remark))
        before = snapshot(game)
        referee.force(move)
        if not moves:
            heading, line_start = onlooker.heading(before), before
        moves.append(onlooker.move(made, move))
        card = 0 if decision_named(type(game), move.decision).words else moves[-1].bit
        named |= card
        outcome = onlooker.outcome(made, move, before, game)
        is_open = outcome is None and not game.over
        if not is_open or made + 1 == len(deal.moves):
            moved = onlooker.cards_moved(line_start, game, referee.card_events[told:], named)
            yield Line(heading, moves, outcome or "", [*changes(line_start, game, card), *moved], is_open)
            moves, told, named = [], len(referee.card_events), 0


def scorings_of(referee: Referee) -> list[Scoring]:
    game = referee.game
    before, scores = list(game.totals), referee.finish()
    return [
        Scoring(seat, scores[seat], game.explain_score(seat), before[seat], game.totals[seat]) for seat in game.seats
    ]


def story_of(played: Played) -> Story:
    """Steps through a game again, asking its narrator about each move and score."""
    referee = Referee(played.setup.new_game())
    with blaming(played.setup.plugins):
        deals = [
            DealStory(deal, list(deal_events(referee, deal, Onlooker())), scorings_of(referee)) for deal in played.deals
        ]
    return Story(played, deals, referee.winners)
