"""A deal or match that is played a move at a time, in plain Python. Its cards and chance moves are the engine's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Self

from simcards.catalog.plugins import blaming
from simcards.catalog.referee import Deal, Move, snapshot
from simcards.catalog.setup import Setup
from simcards.catalog.views import View, Witness, decoder_of
from simcards.engine import job as codes
from simcards.engine.history import random_bits_of_view
from simcards.engine.move_helpers import is_chance, random_bits_for
from simcards.model import rng
from simcards.model.decisions import Seat
from simcards.model.game import Game
from simcards.model.narration import Talk
from simcards.runner.faults import fault_error
from simcards.runner.fingerprint import check_same_rules, rules_fingerprint
from simcards.runner.jobs import next_deal
from simcards.support.errors import InputError


class GameState:
    """Game `number` of a set-up, at a point where a seat must move or the game is over. A state never changes.

    A `script` gives the cards and chance moves of the first deals, in place of the seed's.

    A state refers to the one before it only within a deal. Of an earlier deal it keeps the start and the moves, from
    which `before` plays it again, so a long match takes little memory.
    """

    deal: Deal  # the one under way, or the last
    referee: Witness

    def __init__(self, setup: Setup, number: int, script: Sequence[Deal] = ()) -> None:
        self.setup = setup
        self.number = number
        self.decoder = decoder_of(setup)
        self.starts: tuple[Game, ...] = ()  # the game before each deal
        self.scores: tuple[list[int], ...] = ()  # of each finished deal
        self._script = script
        self._earlier_deals: tuple[Deal, ...] = ()
        with blaming():
            self._begin_deal(setup.new_game())
            self._advance()

    def __reduce__(self) -> tuple[object, ...]:
        """Has the moves made again, since a plugin's classes cannot be pickled."""
        return _restored, (
            self.setup,
            rules_fingerprint(self.setup),
            self.number,
            self._script,
            self.choices(self.deals),
        )

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def deals(self) -> list[Deal]:
        return [*self._earlier_deals, self.deal]

    @property
    def game(self) -> Game:
        return self.referee.game

    @property
    def over(self) -> bool:
        return bool(self.game.over)

    @property
    def turn(self) -> Seat | None:
        return None if self.over else self.game.turn

    def choices(self, deals: Iterable[Deal]) -> list[Move]:
        """Lists the moves that seats made in these deals, as against those of chance."""
        rules = type(self.game)
        return [move for deal in deals for move in deal.moves if not move.kind(rules).chance]

    def view(self, seat: Seat) -> View:
        legal = self.referee.legal() if seat == self.turn else 0
        random_bits = random_bits_of_view(self._lane.a, self._lane.b, self.referee.made, seat)
        return self.referee.view(self.decoder, seat, legal, random_bits)

    def text_of(self, move: Move) -> str:
        return move.text(type(self.game))

    def remark_for(self, words: str) -> int:
        """Gives the remark that the seat to move means by these words."""
        game = snapshot(self.game)
        if not isinstance(game, Talk):
            raise InputError("this game has no table talk.")
        if not words.strip():
            raise InputError(game.how_to_talk())
        return game.remark_for(words)

    def after(self, move: Move) -> Self:
        """Gives the state after a legal move, and after the chance moves and deals that follow it."""
        move = replace(move, choices=self.referee.legal().bit_count())
        state = self._shallow_copy()
        state.referee = self.referee.twin()
        state.deal = replace(self.deal, moves=[*self.deal.moves, move])
        state._previous = self, move
        with blaming():
            state.referee.force(move)
            state._advance()
        return state

    def before(self) -> tuple[Self, Move]:
        """Gives the state before the last move of a seat, and that move."""
        if self._previous:
            return self._previous
        for index, deal in reversed(list(enumerate(self._earlier_deals))):
            if moves := self.choices([deal]):
                state = self._shallow_copy()
                state._earlier_deals = self._earlier_deals[:index]
                state.starts = self.starts[:index]
                state.scores = self.scores[:index]
                state._begin_deal(snapshot(self.starts[index]))
                state._advance()
                return reduce(type(self).after, moves[:-1], state), moves[-1]
        raise InputError("there is no move to take back.")

    def _shallow_copy(self) -> Self:
        """Copies the attributes. `copy.copy` would go by `__reduce__`."""
        state = object.__new__(type(self))
        vars(state).update(vars(self))
        return state

    # These methods complete a new state, before anybody else has it.

    def _fault(self, fault: int) -> InputError:
        return fault_error(self.setup, fault, self.game.turn, self.setup.game_in_words(self.number, self.game.deals))

    def _scripted_deal(self, game: Game) -> Deal | None:
        return self._script[game.deals] if game.deals < len(self._script) else None

    def _begin_deal(self, game: Game) -> None:
        """Deals the cards. In a match, the script's serve only if the game so far calls for hands of their sizes."""
        dealer, hands, undealt, self._lane = next_deal(self.setup, game, self.number)
        scripted = self._scripted_deal(game)
        if scripted and not game.in_match:
            dealer, hands, undealt = scripted.dealer, scripted.hands, scripted.undealt
        elif scripted and list(map(int.bit_count, scripted.hands)) == list(map(int.bit_count, hands)):
            hands, undealt = scripted.hands, scripted.undealt
        self._previous: tuple[Self, Move] | None = None
        self.starts += (snapshot(game),)
        self.deal = Deal(dealer, hands, undealt)
        self.referee = Witness(game)
        self.referee.start(self.deal)

    def _chance_move(self) -> Move:
        """Gives the next chance move. It is the script's, as long as the deal has gone as the script did."""
        game, made, legal = self.game, self.referee.made, self.referee.legal()
        bit = rng.pick(legal, random_bits_for(self._lane, game, made))
        scripted = self._scripted_deal(game)
        if scripted and scripted.hands == self.deal.hands and len(scripted.moves) > made:
            pairs = zip(self.deal.moves, scripted.moves, strict=False)
            if all(ours.decision == theirs.decision and ours.bit & theirs.bit for ours, theirs in pairs):
                bit = self.referee.one_copy(scripted.moves[made]).bit & legal or bit
        return Move(game.turn, game.decision, bit, legal.bit_count())

    def _check_turn(self) -> None:
        game = self.game
        if not 0 <= game.turn < game.players:
            raise self._fault(codes.NO_SUCH_SEAT)
        if all(game.decision != kind.name for kind in game.decisions):
            raise self._fault(codes.NO_SUCH_DECISION)
        if self.referee.legal() <= 0:
            raise self._fault(codes.NO_MOVE)
        if self.referee.made >= codes.MAX_MOVES:
            raise self._fault(codes.ENDLESS_DEAL)

    def _advance(self) -> None:
        """Makes the chance moves, scores and deals that come before a seat's next move."""
        game = self.game
        while True:
            while not game.over:
                self._check_turn()
                if not is_chance(game):
                    return
                self.deal.moves.append(self._chance_move())
                self.referee.force(self.deal.moves[-1])
            self.scores += (self.referee.finish(),)
            if self.referee.match_ended or not game.in_match:
                return
            if game.deals >= codes.MAX_DEALS:
                raise self._fault(codes.ENDLESS_MATCH)
            self._earlier_deals += (self.deal,)
            self._begin_deal(game)


def _restored(setup: Setup, rules: object, number: int, script: Sequence[Deal], moves: list[Move]) -> GameState:
    check_same_rules(setup, rules)
    return reduce(GameState.after, moves, GameState(setup, number, script))


def end_of_script(setup: Setup, number: int, script: Sequence[Deal]) -> GameState:
    """Gives the state after all the moves of a script, which must be known to be legal."""
    state = GameState(setup, number, script)
    for move in state.choices(script):
        state = state.after(state.referee.one_copy(move))
    return state
