"""Does this game keep the engine's contract?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from simcards.commands.request import Flags, request
from simcards.commands.result import Result, frame
from simcards.formats.positions import replay_in
from simcards.model.fields import as_int64, layout
from simcards.model.game import Game, options_of
from simcards.model.options import Unit, Value
from simcards.present import text
from simcards.run.catalog import blaming
from simcards.run.consultant import Consultant
from simcards.run.logs import logged_games
from simcards.run.play import kernel_for, play
from simcards.run.referee import Deal, Referee, RuleBrokenError, decision_named
from simcards.run.setup import Setup
from simcards.support.errors import InputError

if TYPE_CHECKING:
    import polars as pl

SEARCHES = ("mc:4", "ismcts:16", "expert:32")


def _tables(setup: Setup) -> list[Setup]:
    """Random players, and each of the game's own bots and habits."""
    edition = setup.edition
    names = ["random", *(bot.name for bot in edition.bots), *(f"random+{habit.name}" for habit in edition.habits)]
    return [setup.with_bots([name]) for name in names]


def _ends(setup: Setup, numbers: range) -> None:
    for table in _tables(setup):
        play(table, numbers.start, len(numbers) * 5)


def _legal(setup: Setup, numbers: range) -> None:
    """The plain Python of the rules accepts every compiled move, and scores it alike and within the declared range."""
    low, high = setup.new_game().score_range()
    for table in _tables(setup):
        few = numbers[: max(len(numbers) // 4, 1)]
        compiled = play(table, few.start, len(few), rows=True).rows[: setup.players].T.tolist()
        for number, deals, expected in zip(few, logged_games(table, few.start, len(few)), compiled, strict=True):
            referee = Referee(table.new_game())
            for deal in deals:
                referee.start(deal)
                for move in deal.moves:
                    referee.play(move)
                scores = referee.finish()
                if not low <= min(scores) <= max(scores) <= high:
                    raise InputError(f"{setup.unit} {number} scores {scores}, outside `score_range`, {low} to {high}")
            if (found := referee.game.totals if setup.in_match else scores) != expected:
                raise InputError(f"{setup.unit} {number} scores {found} as Python, but {expected} compiled")


def _reproducible(setup: Setup, numbers: range) -> None:
    for table in _tables(setup):
        whole = play(replace(table, lanes=True), numbers.start, len(numbers), rows=True)
        halves = [half for half in (numbers[: len(numbers) // 3], numbers[len(numbers) // 3 :]) if half]
        pieces = [play(replace(table, lanes=False), half.start, len(half), rows=True).rows for half in halves]
        if (
            not np.array_equal(whole.rows, np.hstack(pieces))
            or whole.sums != play(table, numbers.start, len(numbers)).sums
        ):
            raise InputError(f"with {table.bots[0]} bots the games differ between paths or chunks")


def _positions(setup: Setup, numbers: range) -> Iterator[tuple[str, Referee, Deal]]:
    """Every seventh position of some random deals, each with the deal up to it."""
    few = numbers[: max(len(numbers) // 16, 1)]
    for number, (deal,) in zip(few, logged_games(setup, few.start, len(few)), strict=True):
        referee = Referee(setup.new_game())
        referee.start(deal)
        for made, move in enumerate(deal.moves):
            if (made + number) % 7 == 0 and not decision_named(setup.edition.game, move.decision).chance:
                yield f"deal {number}, after {made} moves", referee, replace(deal, moves=deal.moves[:made])
            referee.play(move)


def _other_world(consultant: Consultant, where: str, referee: Referee, so_far: Deal) -> Referee:
    """The same history, with other hidden cards and other sealed moves."""
    game = referee.game
    if any(game.hands[seat] & game.lacks[seat] for seat in game.seats) or not game.fits():
        raise InputError(f"in {where}, `lacks` or `fits` rules out the true hands")
    world = consultant.world(referee, referee.made)
    if world is None:
        raise InputError(f"in {where}, no world fits")
    if decision_named(type(game), game.decision).sealed:
        other = referee.legal() & -referee.legal()
        so_far = replace(
            so_far,
            moves=[replace(move, bit=other) if move.decision == game.decision else move for move in so_far.moves],
        )
    try:
        twin = replay_in(world, consultant.setup.new_game(), so_far, referee.plays)
    except RuleBrokenError as error:
        raise InputError(
            f"in {where}, a sampled world does not fit: {error}. `reveal` must add that to `lacks`"
        ) from None
    if (twin.game.turn, twin.legal()) != (game.turn, referee.legal()):
        raise InputError(f"in {where}, whose turn it is or what is legal depends on cards that `lacks` leaves open")
    return twin


def _worlds_fit(setup: Setup, numbers: range) -> None:
    consultant = Consultant(setup)
    for position in _positions(setup, numbers):
        _other_world(consultant, *position)


def _public(game: Game) -> dict[str, Any]:
    fields = layout(type(game)).fields.items()
    return {
        name: list(map(as_int64, getattr(game, name) if spec.size else [getattr(game, name)]))
        for name, spec in fields
        if not spec.secret
    }


def _no_peeking(setup: Setup, numbers: range) -> None:
    consultants = [Consultant(table) for table in (*_tables(setup), *(setup.with_bots([name]) for name in SEARCHES))]
    for where, referee, so_far in _positions(setup, numbers):
        twin = _other_world(consultants[0], where, referee, so_far)
        theirs = _public(twin.game)
        for name, value in _public(referee.game).items():
            if value != theirs[name]:
                raise InputError(f"in {where}, the field `{name}` gives hidden cards away; declare it with secret=True")
        for consultant in consultants:
            if consultant.move(referee) != consultant.move(twin):
                raise InputError(f"in {where}, the move of {consultant.setup.bots[0]} depends on hidden cards")


CHECKS: dict[str, tuple[Callable[[Setup, range], None], tuple[Unit, ...]]] = {
    "it ends": (_ends, ("deal", "match")),
    "its moves are legal": (_legal, ("deal", "match")),
    "it is reproducible": (_reproducible, ("deal", "match")),
    "its sampled worlds fit": (_worlds_fit, ("deal",)),
    "its bots do not peek": (_no_peeking, ("deal",)),
}


def _variants(setup: Setup, flags: Flags) -> list[Setup]:
    """The set-up as asked; and, as far as the user left them open, each other number of players and choice of
    option."""
    game, found = setup.edition.game, [setup]
    if flags.get("players") is None and not setup.hands:
        found += [replace(setup, players=number, bots=("random",) * number) for number in game.player_counts]
    for name, option in options_of(game).items():
        others: tuple[Value, ...] = option.choices or ((True, False) if isinstance(option.default, bool) else ())
        if name not in setup.changed_rules:
            found += [replace(setup, rules=tuple((dict(setup.rules) | {name: value}).items())) for value in others]
    return list(dict.fromkeys(found))


@dataclass(frozen=True, repr=False)
class Verification(Result):
    _setup: Setup
    _numbers: range
    _checks: list[dict[str, Any]]

    @property
    def passed(self) -> bool:
        return all(check["passed"] for check in self._checks)

    @property
    def checks(self) -> "pl.DataFrame":
        return frame(self._checks)

    def to_dict(self) -> dict[str, Any]:
        return self._setup.header(len(self._numbers), self._numbers.start) | {
            "passed": self.passed,
            "checks": self._checks,
        }

    def __str__(self) -> str:
        rows = [["ok" if check["passed"] else "FAILED", check["name"], check["detail"]] for check in self._checks]
        verdict = "keeps the contract in these trials" if self.passed else "breaks the contract"
        return f"{self._setup.title} {verdict}.\n\n" + text.table(["", "check", ""], rows, left=3)


def verify(game: str, **flags: Unpack[Flags]) -> Verification:
    """Runs the contract suite: for each number of players and each choice of option, unless they are given."""
    asked = request(game, flags)
    numbers, variants, checks = asked.numbers(200), _variants(asked.setup, flags), []
    for lanes in (True, False):  # what does not even compile is bad input, not a finding
        kernel_for(replace(asked.setup, lanes=lanes))
    for name, (check, units) in CHECKS.items():
        tables = [replace(setup, unit=unit) for setup in variants for unit in units if setup.suits(unit)]
        detail, passed = f"{len(tables)} set-ups", True
        for setup in tables:
            try:
                with blaming(setup.plugins):
                    check(setup, numbers[: max(len(numbers) // 10, 1)] if setup.in_match else numbers)
            except InputError as error:
                context = text.settings({"players": setup.players} | setup.changed_rules)
                detail, passed = f"{error} [{context}]", False
                break
        checks.append({"name": name, "passed": passed, "detail": detail})
    return Verification(asked.setup, numbers, checks)
