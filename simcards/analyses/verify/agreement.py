"""Checks that the compiled game ends, and plays as its Python does on every path."""

from dataclasses import replace

import numpy as np

from simcards.catalog.referee import Deal, Move, Referee, move_text
from simcards.catalog.setup import Setup
from simcards.compiler.source import place_of
from simcards.engine.job import REMARK_BITS
from simcards.model import rng
from simcards.model.columns import columns, facts
from simcards.model.decisions import Moves
from simcards.model.fields import as_int64
from simcards.model.game import Game, decision_named
from simcards.model.strategy import Bot, Habit
from simcards.scheduler.logs import ended_games, logged_games
from simcards.scheduler.play import play
from simcards.support.errors import InputError

# Compiled games are cheap and games in Python dear, so the checks play these multiples and parts of the count.
COMPILED_MULTIPLE, RULES_PART, BOTS_PART = 5, 4, 10


def part_of(numbers: range, part: int) -> range:
    return numbers[: max(len(numbers) // part, 1)]


def line_ups(setup: Setup) -> list[Setup]:
    """Random players, and each of the game's own bots and habits in every seat."""
    definition = setup.definition
    names = ["random", *(bot.name for bot in definition.bots), *(f"random+{habit.name}" for habit in definition.habits)]
    return [setup.with_bots([name]) for name in names]


def ends(setup: Setup, numbers: range) -> None:
    for line_up in line_ups(setup):
        play(line_up, numbers.start, len(numbers) * COMPILED_MULTIPLE)


def _cells_in_python(setup: Setup, game: Game) -> dict[str, int]:
    """The scores and facts of a finished game, by column, as the engine would write them."""
    cells = {f"score_{seat}": score for seat, score in enumerate(game.totals if setup.in_match else game.scores)}
    for name, spec in facts(type(game), setup.in_match):
        held = getattr(game, name)
        values = {f"{name}_{seat}": held[seat] for seat in game.seats} if spec.by_seat else {name: held}
        for column, value in values.items():
            if isinstance(value, str) and not spec.labels:
                raise InputError(f"the fact `{name}` holds the word {value!r}, so it needs `labels`")
            if spec.labels:
                value = spec.labels.index(value) if value in spec.labels else len(spec.labels)
            cells[column] = value
    return cells


def rules_agree(setup: Setup, numbers: range) -> None:
    """Every score is within its range, and the rules as plain Python accept every move and give the same row."""
    few = part_of(numbers, RULES_PART)
    names = [column.name for column in columns(setup.definition.game, setup.players, setup.in_match)]
    for line_up in line_ups(setup):
        play(replace(line_up, rests_on_range=True), numbers.start, len(numbers) * COMPILED_MULTIPLE)
        rows = play(line_up, few.start, len(few), rows=True).rows.T.tolist()
        for number, game, row in zip(few, ended_games(line_up, few.start, len(few)), rows, strict=True):
            for column, value in _cells_in_python(line_up, game).items():
                if value != (compiled := row[names.index(column)]):
                    raise InputError(
                        f"in {setup.unit} {number}, `{column}` is {value} as Python, but {compiled} compiled"
                    )


def _move_in_python(strategy: Bot | Habit, game: Game, legal: Moves) -> Moves:
    hand = game.hands[game.turn]
    if isinstance(strategy, Habit):
        return rng.pick(strategy.rule(game, hand, legal) & legal or legal, game.luck)
    return strategy.rule(game, hand, legal) if legal.bit_count() > 1 else legal


def _difference(strategy: Bot | Habit, referee: Referee, move: Move) -> str | None:
    """How the strategy, as plain Python, departs from a move that it made compiled. The move is then made."""
    game, legal = referee.game, referee.legal()
    if not decision_named(type(game), move.decision).chance:
        if isinstance(strategy, Bot) and strategy.talk:
            remark = strategy.talk(game, game.hands[game.turn]) & REMARK_BITS
            if remark != move.remark:
                return f"says {remark} as Python, but {move.remark} compiled"
            if remark:
                game.hear(remark)
        chosen = _move_in_python(strategy, game, legal)
        if chosen != move.bit:
            is_a_move = chosen & legal and chosen.bit_count() == 1
            in_python = move_text(type(game), move.decision, chosen) if is_a_move else "no legal move"
            return f"plays {in_python} as Python, but {move_text(type(game), move.decision, move.bit)} compiled"
    referee.force(replace(move, remark=0))
    return None


def _follow(strategy: Bot | Habit, setup: Setup, number: int, deals: list[Deal]) -> None:
    referee = Referee(setup.new_game())
    for deal_number, deal in enumerate(deals):
        a, b = rng.stream(setup.seed, number, rng.RANDOM_PLAY, deal_number)
        referee.start(deal)
        for made, move in enumerate(deal.moves):
            referee.game.luck = as_int64(rng.luck_at(a, b, made))
            if difference := _difference(strategy, referee, move):
                where = f"at move {made + 1} of {setup.unit} {number}"
                raise InputError(f"{place_of(strategy.rule)}: {where}, {strategy.name} {difference}")
        referee.finish()


def bots_agree(setup: Setup, numbers: range) -> None:
    """Each bot and habit, run as plain Python, makes the moves and remarks that it made compiled."""
    few = part_of(numbers, BOTS_PART)
    strategies: tuple[Bot | Habit, ...] = (*setup.definition.bots, *setup.definition.habits)
    for strategy, line_up in zip(strategies, line_ups(setup)[1:], strict=True):
        for number, deals in zip(few, logged_games(line_up, few.start, len(few)), strict=True):
            _follow(strategy, line_up, number, deals)


def reproducible(setup: Setup, numbers: range) -> None:
    """Lanes in one chunk give the rows of the scalar path in two uneven ones, and the same sums without rows."""
    cut = len(numbers) // 3
    chunks = [chunk for chunk in (numbers[:cut], numbers[cut:]) if chunk]
    for line_up in line_ups(setup):
        whole = play(replace(line_up, lanes=True), numbers.start, len(numbers), rows=True)
        pieces = [play(replace(line_up, lanes=False), chunk.start, len(chunk), rows=True).rows for chunk in chunks]
        sums = play(line_up, numbers.start, len(numbers)).sums
        if not np.array_equal(whole.rows, np.hstack(pieces)) or whole.sums != sums:
            raise InputError(f"with {line_up.bots[0]} bots the games differ between paths or chunks")
