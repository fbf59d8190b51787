"""Checks that the compiled game ends, and plays as its Python does on every path."""

from dataclasses import replace

import numpy as np

from simcards.catalog.setup import Setup
from simcards.scheduler.logs import play_logs
from simcards.scheduler.play import play
from simcards.scheduler.self_check import check_game
from simcards.support.errors import InputError

# Compiled games are cheap and games in Python dear, so the checks play these multiples and parts of the count.
COMPILED_MULTIPLE, RULES_PART, BOTS_PART = 5, 4, 10


def part_of(numbers: range, part: int) -> range:
    return numbers[: max(len(numbers) // part, 1)]


def line_ups(setup: Setup) -> list[Setup]:
    """Seats random players, and then each of the game's own bots and habits, in every seat."""
    definition = setup.definition
    names = ["random", *(bot.name for bot in definition.bots), *(f"random+{habit.name}" for habit in definition.habits)]
    return [setup.with_bots([name]) for name in names]


def ends(setup: Setup, numbers: range) -> None:
    for line_up in line_ups(setup):
        play(line_up, range(numbers.start, numbers.start + len(numbers) * COMPILED_MULTIPLE))


def _agrees_with_python(line_up: Setup, numbers: range) -> None:
    rows = play(line_up, numbers, rows=True).rows.T.tolist()
    logs = play_logs(line_up, numbers).tolist()
    for number, row, log in zip(numbers, rows, logs, strict=True):
        check_game(line_up, number, row, log, has_facts=True)


def rules_agree(setup: Setup, numbers: range) -> None:
    """Checks that the rules as plain Python give the same moves and rows among random players."""
    _agrees_with_python(line_ups(setup)[0], part_of(numbers, RULES_PART))


def bots_agree(setup: Setup, numbers: range) -> None:
    """Checks that each bot and habit, run as plain Python, makes the moves and remarks that it made compiled."""
    for line_up in line_ups(setup)[1:]:
        _agrees_with_python(line_up, part_of(numbers, BOTS_PART))


def reproducible(setup: Setup, numbers: range) -> None:
    """Checks that lanes in one chunk give the rows of scalar code in two chunks, and the same sums without rows."""
    cut = len(numbers) // 3
    chunks = [chunk for chunk in (numbers[:cut], numbers[cut:]) if chunk]
    for line_up in line_ups(setup):
        whole = play(replace(line_up, lanes=True), numbers, rows=True)
        pieces = [play(replace(line_up, lanes=False), chunk, rows=True).rows for chunk in chunks]
        sums = play(line_up, numbers).sums
        if not np.array_equal(whole.rows, np.hstack(pieces)) or whole.sums != sums:
            raise InputError(f"with {line_up.bots[0]} bots the games differ between paths or chunks")
