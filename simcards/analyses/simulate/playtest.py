"""Turns records of games, such as people's, into the table that a run has. It also has a bot play their cards."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from simcards.analyses.play.game_in_progress import seed_and_number
from simcards.analyses.replay.checking import checked_deals, setup_of_record
from simcards.catalog.description import Description, describe
from simcards.catalog.plugins import PluginFile, blaming
from simcards.catalog.referee import Deal, Move, Referee, RuleBrokenError
from simcards.catalog.setup import Setup
from simcards.engine.job import MAX_MOVES
from simcards.engine.move_helpers import is_among_words, is_chance, random_bits_for
from simcards.learning.library import policies_for
from simcards.model import rng
from simcards.model.cards import Cards
from simcards.model.decisions import Moves
from simcards.model.game import Game
from simcards.present import text
from simcards.records import reading
from simcards.runner.hands import Dealing
from simcards.runner.jobs import table_columns
from simcards.scheduler.frames import as_frame
from simcards.scheduler.pilots import check_forced_moves
from simcards.scheduler.python_rows import PythonRows
from simcards.scheduler.schedule import Schedule
from simcards.stepping.bot_query import BotQuery
from simcards.stepping.game_state import GameState
from simcards.support.arrays import Int64s
from simcards.support.environment import progress_bar
from simcards.support.errors import InputError

PERSON, MIXED = "person", "mixed"  # in place of a seat's bot: it had none, or it had others in other games


class Played(NamedTuple):
    """The finished deals of one game."""

    place: int  # among the records, from 0; it is the game's number in the table
    deals: list[Deal]
    cells: Int64s  # a row for each row of the table
    is_over: bool
    seed: int  # these two give the random numbers of a bot that plays it again
    number: int


def _cells(setup: Setup, rows: PythonRows) -> Int64s:
    names = [column.name for column in table_columns(setup)]
    finished = rows.deals if setup.per_deal else [rows.game] * bool(rows.game)
    return np.array([[row[name] for name in names] for row in finished], np.int64).reshape(-1, len(names))


@dataclass(frozen=True)
class _KnownHands(Dealing):
    """Hands that no seed need give."""

    deals: Mapping[int, list[Deal]] = field(compare=False)  # by the number of their game

    def limits(self, cards: Cards, seat: int) -> tuple[int, int]:
        return (0, cards.bit_count()) if self.setup.definition.game._hands_vary else super().limits(cards, seat)

    def held(self, cards: Cards, numbers: Int64s, deals_before: Int64s) -> Int64s:
        hands = (self.deals[number][deal].hands for number, deal in zip(numbers, deals_before, strict=True))
        return np.array([[(hand & cards).bit_count() for hand in dealt] for dealt in hands], np.int64).T


@dataclass(frozen=True)
class Playtest:
    """Some games of one set-up, of which each has a row at least."""

    setup: Setup
    bots: tuple[str, ...]
    games: list[Played]
    records: int  # that were read

    @property
    def about(self) -> Description:
        return replace(describe(self.setup, range(self.records)), bots=self.bots)

    @property
    def rows(self) -> pl.DataFrame:
        numbers = np.repeat([game.place for game in self.games], [len(game.cells) for game in self.games])
        return as_frame(self.setup, numbers, np.vstack([game.cells for game in self.games]).T)

    def dealt_by(self) -> Dealing:
        sizes = tuple(hand.bit_count() for hand in self.games[0].deals[0].hands)
        return _KnownHands(self.setup, sizes, {game.place: game.deals for game in self.games})

    @property
    def notes(self) -> list[str]:
        counts = {
            "Left out as unfinished": self.records - len(self.games),
            "Unfinished, and counted up to the last whole deal": sum(not game.is_over for game in self.games),
        }
        return [f"{kind}: {text.games(count, self.setup.unit)}." for kind, count in counts.items() if count]


# Reading.


def _in_words(setup: Setup) -> str:
    rules = f" and {text.settings(setup.changed_rules)}" if setup.changed_rules else ""
    return f"a {setup.unit} of {setup.game} with {setup.players} players{rules}"


def _followed(setup: Setup, record: reading.Record, place: int, seed: int) -> Played:
    referee, rows, deals = Referee(setup.new_game()), PythonRows(setup.players), []
    with blaming():
        for deal, scores in checked_deals(referee, record, may_stop=True):
            if scores:
                rows.add_deal(referee)
                deals.append(deal)
    return Played(place, deals, _cells(setup, rows), bool(rows.game), *seed_and_number(setup, record, seed, place))


def _named_records(sources: Iterable[reading.Records]) -> Iterator[tuple[str, object]]:
    for source in sources:
        for number, (line, record) in enumerate(reading.read_records(source), 1):
            yield f"record {number}" + (f" (line {line} of {source})" if line else ""), record


def read_playtest(
    sources: Iterable[reading.Records], plugins: tuple[PluginFile, ...], per: object, seed: int
) -> Playtest:
    """Checks records that must all have one set-up. `seed` stands in for that of any record that has none."""
    games, seated, first, place = list[Played](), defaultdict[int, set[str]](set), None, 0
    for place, (name, value) in enumerate(_named_records(sources)):
        try:
            record = reading.as_record(value)
            own = setup_of_record(record, plugins)
            first = first or own.with_rows_per(None if per == own.unit else per)
            if replace(own, aim=first.aim, per=first.per) != first:
                raise InputError(f"it is {_in_words(own)}, but the first is {_in_words(first)}. Summarize them apart.")
            if len((game := _followed(first, record, place, seed)).cells):
                games.append(game)
                bots = reading.as_list("bots", record.get("bots") or [None] * own.players, own.players)
                for seat, bot in enumerate(bots):
                    seated[seat].add(str(bot or PERSON))
        except (InputError, RuleBrokenError) as error:
            raise InputError(f"{name}: {str(error).rstrip('.')}.") from None
    if not (first and games):
        advice = " --per deal counts the deals of unfinished matches." * bool(first and first.row_unit == "match")
        raise InputError(f"no recorded game is finished, so there is nothing to sum up.{advice}")
    return Playtest(
        first, tuple(MIXED if len(names) > 1 else min(names) for names in seated.values()), games, place + 1
    )


# Playing the same cards again.

Chances = dict[tuple[str, Moves], deque[Moves]]  # what chance gave in a deal, in order, by `_choice_of_chance`


def _choice_of_chance(referee: Referee) -> tuple[str, Moves]:
    """Says what chance is about to choose among. A card that is turned up comes from the same stock as one drawn."""
    return referee.game.decision if is_among_words(referee.game) else "", referee.legal()


def _chances(setup: Setup, deals: list[Deal]) -> Iterator[Chances]:
    referee = Referee(setup.new_game())
    for deal in deals:
        chances: Chances = defaultdict(deque)
        referee.start(deal)
        for move in deal.moves:
            move = referee.one_copy(move)
            if is_chance(referee.game):
                chances[_choice_of_chance(referee)].append(move.bit)
            referee.force(move)
        referee.finish()
        yield chances


class _Rematch(GameState):
    """A recorded game as bots play it. Unlike its parent, it changes as it is played.

    Wherever chance has the same choice as it had in the recorded deal, it chooses the same. So a stock comes in the
    same order, whoever draws and when, and so do dice. Any other chance move is new, and so is any further deal.
    """

    def __init__(self, setup: Setup, recorded: Played) -> None:
        self.rows, self._recorded = PythonRows(setup.players), recorded
        self._chances = dict(enumerate(_chances(setup, recorded.deals)))
        super().__init__(setup, recorded.number, recorded.deals)

    def _begin_deal(self, game: Game) -> None:
        if game.deals:
            self.rows.add_deal(self.referee)
        super()._begin_deal(game)

    def _chance_move(self) -> Move:
        game, legal = self.game, self.referee.legal()
        if outcomes := self._chances.get(game.deals, {}).get(_choice_of_chance(self.referee)):
            return Move(game.turn, game.decision, outcomes.popleft())
        unused = MAX_MOVES + self.referee.made  # the random numbers before these may have made the recorded moves
        return Move(game.turn, game.decision, rng.pick(legal, random_bits_for(self._lane, game, unused)))

    def played_by(self, bots: BotQuery) -> Played:
        """Plays to the end, or for as many deals as an unfinished record has."""
        recorded = self._recorded
        while not self.over and (recorded.is_over or len(self.rows.deals) < len(recorded.deals)):
            self.referee.force(bots.move_in_game(self.referee, self.number))
            self._advance()
        if self.over:
            self.rows.add_deal(self.referee)
        return recorded._replace(deals=self.deals, cells=_cells(self.setup, self.rows))


def played_beside(playtest: Playtest, setup: Setup, schedule: Schedule) -> Playtest:
    """Has the bots of a set-up play each game's cards."""
    check_forced_moves(setup)
    policies, games = policies_for(setup, schedule.resources), []

    @lru_cache(maxsize=1)
    def bots_with(seed: int) -> BotQuery:
        return BotQuery(replace(setup, seed=seed), policies=policies, games=len(playtest.games))

    with (
        progress_bar(f"{setup.bots[0]} on the same cards", len(playtest.games), schedule.progress) as advance,
        blaming(),
    ):
        for recorded in playtest.games:
            bots = bots_with(recorded.seed)
            games.append(_Rematch(bots.setup, recorded).played_by(bots))
            advance(1)
    return Playtest(setup, setup.bots, games, len(games))
