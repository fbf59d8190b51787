"""Differential testing of a plugin: its games are played again as plain Python, and must come out as they did compiled.

Python deals, follows the rules, and makes the moves of chance, of `random`, and of rule-based bots with their habits.
Only the moves of searches, policies and Python bots are taken from the engine's log.
"""

from collections.abc import Iterator, Sequence

from simcards.catalog.plugins import blaming
from simcards.catalog.referee import Deal, Move, Referee, RuleBrokenError, move_text, pending_decision
from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.compiler.frontend.source import place_of
from simcards.engine import job as codes
from simcards.engine.move_helpers import random_bits_for
from simcards.model import rng
from simcards.model.bits import lowest
from simcards.model.columns import Column
from simcards.model.decisions import Moves
from simcards.model.fields import as_int64
from simcards.model.game import Game
from simcards.runner.jobs import columns_of, next_deal, table_columns
from simcards.scheduler.python_rows import PythonRows, Row
from simcards.support.errors import InputError

_CHANCE = Chooser(codes.RANDOM)


def _is_opaque(chooser: Chooser) -> bool:
    """Says whether Python cannot work out the chooser's moves."""
    is_foreign = chooser.searches or chooser.policy or chooser.adviser or chooser.python
    return bool(is_foreign or chooser.habits & (codes.MUTE | codes.PLACEBO))


class _PythonGame:
    """One deal or match of a set-up in plain Python, beside the engine's log of it if there is one."""

    def __init__(self, setup: Setup, number: int, log: Sequence[int] | None) -> None:
        self._setup, self._number, self._seated = setup, number, setup.seated
        self._definition, self._bots = setup.definition, dict(setup.definition.numbered_bots)
        self._log: Iterator[int] | None = iter(log[1 : log[0]]) if log else None
        self.referee = Referee(setup.new_game())
        self.moves = 0

    def play(self, most_moves: int, rows: PythonRows) -> None:
        game = self.referee.game
        while not self.referee.match_ended:
            dealt = next_deal(self._setup, game, self._number)
            entries = [number for hand in dealt.hands for number in self._setup.pack.as_int64s(hand)]
            if self._log and [next(self._log, None) for _ in entries] != entries:
                raise RuleBrokenError(f"deal {game.deals + 1} has other cards as Python")
            self.referee.start(Deal(dealt.dealer, dealt.hands, dealt.undealt))
            while not game.over:
                if self.moves == most_moves:
                    raise RuleBrokenError(f"it is over after {most_moves} moves compiled, but not as Python")
                game.luck = as_int64(random_bits_for(dealt.lane, game, self.referee.made))
                self.referee.play(self._next_move(game))
                self.moves += 1
            self.referee.finish()
            rows.add_deal(self.referee)
            if not game.in_match:
                return

    def _next_move(self, game: Game) -> Move:
        kind = pending_decision(game)
        chooser = _CHANCE if kind.chance else self._seated[game.turn].choosers[game.decisions.index(kind)]
        logged = Move.from_log(next(self._log, 0), game.decision) if self._log else None
        if logged and _is_opaque(chooser):
            return logged
        move, remark = self._choice(chooser, game)
        if logged and (move, remark) != (logged.bit, logged.remark):
            raise RuleBrokenError(self._other_choice(chooser, move, logged))
        return Move(game.turn, game.decision, move)

    def _choice(self, chooser: Chooser, game: Game) -> tuple[Moves, int]:
        """Gives a bot's move and its remark, which the game has then heard."""
        hand, legal = game.hands[game.turn], self.referee.legal()
        bot = self._bots.get(chooser.bot)
        remark = bot.talk(game, hand) & codes.REMARK_BITS if bot and bot.talk else 0
        if remark:
            game.hear(remark)
        allowed = legal & chooser.forced or legal
        for number, habit in enumerate(self._definition.habits):
            if chooser.habits >> codes.HABIT_SHIFT + number & 1:
                allowed = habit.rule(game, hand, allowed) & allowed or allowed
        move = bot.rule(game, hand, allowed) if bot and allowed != lowest(allowed) else 0
        return move if move & allowed else rng.pick(allowed, game.luck), remark

    def _other_choice(self, chooser: Chooser, move: Moves, logged: Move) -> str:
        bot = self._bots.get(chooser.bot)
        who = f"{bot.name} ({place_of(bot.rule)})" if bot else f"seat {self.referee.game.turn}"
        ours, theirs = (move_text(self._definition.game, logged.decision, bit) for bit in (move, logged.bit))
        what = f"plays {ours} as Python, but {theirs} compiled" if ours != theirs else "says something else as Python"
        return f"at move {self.referee.made + 1}, {who} {what}"


def _compare(python: Row, columns: list[Column], cells: Sequence[int]) -> None:
    for column, compiled in zip(columns, cells, strict=True):
        if python.get(column.name, compiled) != compiled:
            raise RuleBrokenError(f"`{column.name}` is {python[column.name]} as Python, but {compiled} compiled")


def check_game(
    setup: Setup,
    number: int,
    row: Sequence[int],
    log: Sequence[int] | None,
    has_facts: bool,
    deal_rows: Sequence[Sequence[int]] = (),
) -> None:
    """Raises an InputError unless Python gives these rows and this log. Code for rules alone may keep no log."""
    columns, python = columns_of(setup), PythonRows(setup.players, has_facts)
    try:
        with blaming():
            _PythonGame(setup, number, log).play(row[[column.name for column in columns].index("moves")], python)
        _compare(python.game, columns, row)
        for deal, cells in zip(python.deals, deal_rows, strict=False):
            _compare(deal, table_columns(setup), cells)
    except RuleBrokenError as difference:
        raise InputError(
            f"{place_of(setup.definition.game)}: {setup.unit} {number} of seed {setup.seed} comes out otherwise as "
            f"plain Python than compiled, so no result can be trusted: {difference}."
        ) from None
