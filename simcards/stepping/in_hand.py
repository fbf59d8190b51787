"""A deal or match that is played a move at a time. Its cards, chance moves and bots' luck are those of the engine."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self, cast

from simcards.catalog.decoder import decoder_of
from simcards.catalog.movement import movement
from simcards.catalog.referee import UNSEEN, Deal, Move, move_text, snapshot
from simcards.catalog.registry import blaming
from simcards.catalog.setup import Setup
from simcards.catalog.views import View
from simcards.catalog.witness import Witness
from simcards.engine import job as codes
from simcards.engine.dealing import deal_cards, make_room, name_streams
from simcards.engine.job import Job, Lane
from simcards.engine.knowledge import luck_of_view
from simcards.engine.playing import is_chance, luck_for
from simcards.model import rng
from simcards.model.decisions import Seat
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.steps import dealer_to_come
from simcards.model.talk import Talk
from simcards.runner.faults import fault_error
from simcards.runner.jobs import new_job
from simcards.stepping.bot_query import BotQuery
from simcards.support.errors import InputError, brief
from simcards.support.parsing import whole_number


def _as_object(kind: type, slots: Sequence[int], **constants: object) -> object:
    """A block of the engine's memory, for running its rules as plain Python."""
    shape, found = layout(kind), kind()
    for name, spec in shape.fields.items():
        start = shape.slots[name]
        setattr(found, name, list(slots[start : start + spec.size]) if spec.size else slots[start])
    vars(found).update(constants)
    return found


@dataclass(frozen=True)
class _Moment:
    """Where a seat must move, or the game is over. Nothing in it is ever changed."""

    referee: Witness
    lane: Lane  # names the deal's streams of luck
    deals: tuple[Deal, ...]  # the last is under way
    scores: tuple[tuple[int, ...], ...]  # of those that are finished
    after: Move | None = None  # the seat's move that led here


class GameInHand:
    """Game `number` of a set-up. A `script` gives the cards and chance moves of its first deals, in place of the
    seed's; its seats' moves are made by `follow_script`."""

    def __init__(self, setup: Setup, number: int, script: Sequence[Deal] = ()) -> None:
        self.setup, self.number, self.decoder = setup, number, decoder_of(setup)
        self._script, self._remark = tuple(script), 0
        self._job = cast(Job, _as_object(Job, new_job(setup).tolist(), first=number))
        self._queries: dict[tuple[str, ...], BotQuery] = {}
        with blaming(setup.plugins):
            referee = Witness(setup.new_game(), movement(setup).face_down)
            lane, deal = self._deal(referee)
            self._moments = [self._settled(referee, lane, (deal,), (), None)]

    # Where the game stands.

    @property
    def referee(self) -> Witness:
        """Only to be read."""
        return self._moments[-1].referee

    @property
    def deals(self) -> list[Deal]:
        """So far. Only to be read."""
        return list(self._moments[-1].deals)

    @property
    def scores(self) -> list[list[int]]:
        """Of each finished deal."""
        return list(map(list, self._moments[-1].scores))

    @property
    def over(self) -> bool:
        return bool(self.referee.game.over)

    @property
    def turn(self) -> Seat | None:
        return None if self.over else self.referee.game.turn

    @property
    def legal_moves(self) -> list[str]:
        return [] if self.over else self.decoder.moves(self.referee.game.decision, self.referee.legal())

    @property
    def choices_made(self) -> list[Move]:
        """The seats' moves, which `pop` takes back."""
        return [moment.after for moment in self._moments if moment.after]

    def view(self, seat: object) -> View:
        seat = whole_number("the seat", seat, 0, self.setup.players - 1)
        referee, lane = self.referee, self._moments[-1].lane
        legal = referee.legal() if seat == self.turn else 0
        return referee.view(self.decoder, seat, legal, luck_of_view(lane.a, lane.b, referee.made, seat))

    def text_of(self, move: Move) -> str:
        return move_text(self.decoder.game, move.decision, move.bit)

    # Moving.

    def read(self, text: object) -> Move:
        """The legal move that a text names."""
        self._check_not_over()
        referee = self.referee
        move = referee.one_copy(Move(referee.game.turn, *self.decoder.read_move(referee.game.decision, text)))
        with blaming(self.setup.plugins):
            objection = "it names no move" if move.bit == UNSEEN else referee.objection(move)
        if objection:
            raise InputError(f"{brief(text)} is not legal: {objection}.")
        return move

    def push(self, text: object) -> None:
        self.make(self.read(text))

    def remark_for(self, words: object) -> int:
        """What the seat to move means by these words."""
        self._check_not_over()
        game = snapshot(self.referee.game)
        if not isinstance(game, Talk):
            raise InputError("this game has no table talk.")
        if not str(words).strip():
            raise InputError(game.how_to_talk())
        return game.remark_for(str(words))

    def say(self, remark: int) -> None:
        """The seat to move says this with its next move."""
        self._remark = remark

    def make(self, move: Move) -> None:
        """A move from `read` or `choice_of`."""
        now = self._moments[-1]
        move = replace(move, choices=now.referee.legal().bit_count(), remark=move.remark or self._remark)
        referee, deal = now.referee.twin(), replace(now.deals[-1], moves=[*now.deals[-1].moves, move])
        with blaming(self.setup.plugins):
            referee.force(move)
            self._moments.append(self._settled(referee, now.lane, (*now.deals[:-1], deal), now.scores, move))
        self._remark = 0

    def choice_of(self, line_up: Setup) -> Move:
        """What the bot that this line-up seats here would say and do."""
        self._check_not_over()
        if line_up.bots not in self._queries:
            self._queries[line_up.bots] = BotQuery(line_up)
        return self._queries[line_up.bots].move_in_game(self.referee, self.number)

    def bot_move(self) -> Move:
        """Lets the seated bot talk and move."""
        move = self.choice_of(self.setup)
        self.make(move)
        return move

    def pop(self) -> Move:
        """Takes back the last move of a seat, and the chance moves and deals that followed it."""
        move = self._moments[-1].after
        if move is None:
            raise InputError("there is no move to take back.")
        self._moments.pop()
        self._remark = 0
        return move

    def copy(self) -> Self:
        twin = copy(self)
        twin._moments = list(self._moments)
        return twin

    def follow_script(self) -> None:
        """Makes the script's moves, which must be known to be legal."""
        for number, deal in enumerate(self._script):
            while len(self.deals) == number + 1 and not self.over and self.referee.made < len(deal.moves):
                self.make(self.referee.one_copy(deal.moves[self.referee.made]))

    def _check_not_over(self) -> None:
        if self.over:
            raise InputError(f"the {self.setup.unit} is over.")

    # What happens by itself.

    def _fault(self, fault: int, game: Game) -> InputError:
        return fault_error(self.setup, fault, game.turn, self.setup.game_in_words(self.number, game.deals))

    def _shuffled(self, lane: Lane, game: Game) -> Deal:
        coming = snapshot(game)
        coming.clear()
        coming.dealer = dealer_to_come(game)
        if game._hands_vary:
            make_room(self._job, lane, coming)
            if lane.fault:
                raise self._fault(lane.fault, game)
        deal_cards(self._job, lane, coming)
        return Deal(coming.dealer, coming.hands, coming.undealt)

    def _scripted(self, game: Game) -> Deal | None:
        return self._script[game.deals] if game.deals < len(self._script) else None

    def _deal(self, referee: Witness) -> tuple[Lane, Deal]:
        game, scripted = referee.game, self._scripted(referee.game)
        lane = cast(Lane, _as_object(Lane, [0] * layout(Lane).size, definition=self.setup.definition, active=True))
        name_streams(self._job, lane, game)
        deal = self._shuffled(lane, game)
        if scripted and not game.in_match:
            deal = replace(scripted, moves=[])
        elif scripted and list(map(int.bit_count, scripted.hands)) == list(map(int.bit_count, deal.hands)):
            deal = replace(scripted, dealer=deal.dealer, moves=[])
        referee.start(deal)
        return lane, deal

    def _chance_move(self, referee: Witness, lane: Lane, deal: Deal) -> Move:
        """The script's, as long as the deal has gone as the script did."""
        game, legal, scripted = referee.game, referee.legal(), self._scripted(referee.game)
        bit = rng.pick(legal, luck_for(lane, game, referee.made))
        if scripted and scripted.hands == deal.hands and len(scripted.moves) > referee.made:
            pairs = zip(deal.moves, scripted.moves, strict=False)
            if all(ours.decision == theirs.decision and ours.bit & theirs.bit for ours, theirs in pairs):
                bit = referee.one_copy(scripted.moves[referee.made]).bit & legal or bit
        return Move(game.turn, game.decision, bit, legal.bit_count())

    def _check_turn(self, referee: Witness) -> None:
        game = referee.game
        if not 0 <= game.turn < game.players:
            raise self._fault(codes.NO_SUCH_SEAT, game)
        if all(game.decision != kind.name for kind in game.decisions):
            raise self._fault(codes.NO_SUCH_DECISION, game)
        if referee.legal() <= 0:
            raise self._fault(codes.NO_MOVE, game)
        if referee.made >= codes.MAX_MOVES:
            raise self._fault(codes.ENDLESS_DEAL, game)

    def _settled(
        self,
        referee: Witness,
        lane: Lane,
        deals: tuple[Deal, ...],
        scores: tuple[tuple[int, ...], ...],
        after: Move | None,
    ) -> _Moment:
        """Makes the chance moves, scores and deals that come before a seat's next move."""
        game = referee.game
        while True:
            if game.over:
                scores = (*scores, tuple(referee.finish()))
                if referee.winners or not game.in_match:
                    break
                if game.deals >= codes.MAX_DEALS:
                    raise self._fault(codes.ENDLESS_MATCH, game)
                lane, deal = self._deal(referee)
                deals = (*deals, deal)
                continue
            self._check_turn(referee)
            if not is_chance(game):
                break
            deals[-1].moves.append(self._chance_move(referee, lane, deals[-1]))
            referee.force(deals[-1].moves[-1])
        return _Moment(referee, lane, deals, scores, after)
