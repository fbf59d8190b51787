"""Plays games again with their moves logged, and tells each one move by move."""

import json
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simcards.analyses import seating
from simcards.analyses.replay.redaction import Unredacted
from simcards.catalog.plugins import blaming
from simcards.catalog.referee import Deal, Move, Referee, snapshot
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.compiler.driver import without_collection
from simcards.engine.secrecy import secret_fields, secrets_in_play
from simcards.model.cards import Cards
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.narration import changes, narrator_of, value_text
from simcards.model.packs import Pack
from simcards.model.sides import take_sides
from simcards.present import text
from simcards.present.blocks import Block, Group, Preformatted, Table
from simcards.present.result import Frame, Result, frame
from simcards.records.reading import game_record, record_of
from simcards.scheduler.logs import play_logs, read_logs
from simcards.scheduler.schedule import Schedule
from simcards.stepping.compiled_referee import CompiledReferee, refereed
from simcards.stepping.tiering import Memory
from simcards.support.arrays import Int64s
from simcards.support.json_types import JsonObject

DEALS_A_CHUNK, MATCHES_A_CHUNK = 128, 8  # few, so that the first game shows at once


@dataclass(frozen=True)
class Played:
    """One deal or match, as it was played."""

    setup: Setup
    number: int
    log: Memory  # the engine's

    @cached_property
    def deals(self) -> list[Deal]:
        return read_logs(self.setup, np.array([self.log]))[0]

    def record(self) -> JsonObject:
        return refereed(self.setup, self._compiled_record, lambda: record_of(self.setup, self.number, self.deals))

    def _compiled_record(self, referee: CompiledReferee) -> JsonObject:
        return game_record(self.setup, self.number, list(referee.deal_records(self.log)), referee)

    def move_rows(self) -> Iterator[JsonObject]:
        for place, deal in enumerate(self.deals):
            for move in deal.moves:
                yield {
                    "number": self.number,
                    "deal_of_match": place,
                    "seat": move.seat,
                    "choices": move.choices,
                    "move": move.text(self.setup.definition.game),
                }


@dataclass(frozen=True)
class Remark:
    seat: int
    sentence: str


@dataclass(frozen=True)
class Line:
    """Moves that belong together, such as a trick, with what the game's narrator says of them."""

    heading: str
    moves: list[Move]
    notes: str  # the outcome, and the changes to the game's own public fields and to cards besides those of the moves
    is_open: bool = False  # the deal is unfinished, and the line will go on


def _logged(setup: Setup, numbers: range) -> list[Played]:
    return played_from(setup, numbers.start, play_logs(setup, numbers))


def played_from(setup: Setup, first: int, logs: Int64s) -> list[Played]:
    return [Played(setup, number, array("q", log[: log[0]].tobytes())) for number, log in enumerate(logs, first)]


def played_games(setup: Setup, numbers: range, schedule: Schedule) -> Iterator[Played]:
    most = MATCHES_A_CHUNK if setup.in_match else DEALS_A_CHUNK
    for chunk in schedule.apply(_logged, setup, numbers, most=most):
        yield from chunk


def deal_events(referee: Referee, deal: Deal, redaction: Unredacted) -> Iterator[Remark | Line]:
    """Plays a deal's moves, and tells of them."""
    game, heading, moves = referee.game, "", list[Move]()
    referee.start(deal)
    line_start = snapshot(game)
    line_start.clear()
    take_sides(line_start)
    if set_up := [
        *changes(line_start, game, moved=0),
        *redaction.cards_moved(line_start, game, referee.card_events, 0),
    ]:
        yield Line("start", [], "; ".join(set_up))
    told, named = len(referee.card_events), 0
    for made, move in enumerate(deal.moves):
        if move.remark:
            yield Remark(move.seat, game.wording(move.remark))
        before = snapshot(game)
        referee.force(move)
        if not moves:
            heading, line_start = redaction.heading(before), before
        moves.append(redaction.move(made, move))
        card = 0 if move.kind(type(game)).words else moves[-1].bit
        named |= card
        outcome = redaction.outcome(made, move, before, game)
        is_open = outcome is None and not game.over
        if not is_open or made + 1 == len(deal.moves):
            moved = redaction.cards_moved(line_start, game, referee.card_events[told:], named)
            notes = filter(None, [outcome, *changes(line_start, game, card), *moved])
            yield Line(heading, moves, "; ".join(notes), is_open)
            moves, told, named = [], len(referee.card_events), 0


# A game in words, trick by trick.


HEADING_WIDTH = 9


def _by_suit(pack: Pack, hand: Cards) -> str:
    groups = (hand & suit for suit in (*pack.suits, pack.extras))
    return "   ".join(" ".join(pack.names(group)) for group in groups if group)


def _hands(setup: Setup, deal: Deal) -> Table:
    rows = [[str(seat), label(bot), _by_suit(setup.pack, deal.hands[seat])] for seat, bot in enumerate(setup.bots)]
    if deal.undealt:
        rows.append(["", "undealt", _by_suit(setup.pack, deal.undealt)])
    return Table(["seat", "bot", "hand"], rows, left=3)


def _event(setup: Setup, event: Remark | Line) -> str:
    if isinstance(event, Remark):
        return f'{"":{HEADING_WIDTH}} seat {event.seat} says: "{event.sentence}"'
    made = []
    for move in event.moves:
        written = move.text(setup.definition.game)
        made.append(f"{move.seat}:{written.removeprefix(f'{event.heading}:')}")
    line = f"{event.heading:<{HEADING_WIDTH}} {'  '.join(made)}"
    return f"{line}{'   ' if made else ''}{event.notes}".rstrip()


def score_table(referee: Referee, name: Callable[[int], str] = str, styled: Callable[[str], str] = str) -> Table:
    """Scores a deal that is over, and tabulates that. `name` writes a seat, and `styled` a reason."""
    game, narrator, rows = referee.game, narrator_of(referee.game), []
    totals_before = list(game.totals)
    for seat, score in enumerate(referee.finish()):
        reasons, before, total = [narrator.score(seat)], totals_before[seat], game.totals[seat]
        if game.in_match and total != before + score:
            reasons.append(f"by the match's rule, the total goes from {before} to {total}")
        rows.append([name(seat), score, *[total] * game.in_match, styled("; ".join(filter(None, reasons)))])
    head = ["seat", "score", *["total"] * game.in_match, "why" if any(row[-1] for row in rows) else ""]
    return Table(head, rows, left=len(head))


def secrets_told(game: Game) -> str:
    """Gives a line for each secret fact of a scored deal, if its rules rest on secrets. Those of a match are kept."""
    kind, lines = type(game), []
    for name in secret_fields(kind) if secrets_in_play(kind) else ():
        spec, value = layout(kind).fields[name], getattr(game, name)
        if spec.fact and not spec.lasts_match:
            texts = (value_text(game, name, one, 0) for one in (value if spec.size else [value]))
            lines.append(f"{name.replace('_', ' ')}{' by seat' * spec.by_seat}: {', '.join(texts)}")
    return "\n".join(lines)


def ending(setup: Setup, winners: list[int]) -> str:
    if setup.is_cooperative:
        return f"The {setup.unit} is a {'success' if winners else 'failure'}."
    return f"The {setup.unit} {'is drawn' if len(winners) == setup.players else f'goes to {seating.seats(winners)}'}."


def _deal(setup: Setup, referee: Referee, deal: Deal) -> list[Block]:
    opening = f"Seat {deal.dealer} deals."
    if setup.in_match:
        opening = f"Deal {referee.game.deals + 1} of the match. {opening}"
    lines = [_event(setup, event) for event in deal_events(referee, deal, Unredacted())]
    moves = Group("Moves, as seat:move", Preformatted("\n".join(lines)))
    return [Group(opening, _hands(setup, deal)), moves, score_table(referee), secrets_told(referee.game)]


def story_of(played: Played) -> list[Block]:
    """Steps through a game again, asking its narrator about each move and score."""
    setup = played.setup
    title = f"{setup.title}, {setup.unit} {played.number} of seed {setup.seed}{text.aim_note(setup.aim)}."
    if setup.rules:
        title += f" Rules: {text.settings(dict(setup.rules))}."
    blocks: list[Block] = [title]
    referee = Referee(setup.new_game())
    with blaming():
        for deal in played.deals:
            blocks += _deal(setup, referee, deal)
    if setup.is_cooperative or setup.in_match:
        blocks.append(ending(setup, referee.winners))
    return blocks


class ReplayResult(Result):
    _games: list[Played]

    @property
    def records(self) -> list[JsonObject]:
        """The games as records, which `check` reads."""
        with without_collection():  # a record has a list for every move
            return [game.record() for game in self._games]

    @property
    def moves(self) -> Frame:
        """A table with a row for each move."""
        return frame(move for game in self._games for move in game.move_rows())

    def to_dict(self) -> list[JsonObject]:
        return self.records

    def to_json(self) -> str:
        return "\n".join(json.dumps(game.record()) for game in self._games)

    def _blocks(self) -> list[Block]:
        return [block for game in self._games for block in story_of(game)]
