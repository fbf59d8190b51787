"""The one unit of work: play numbers K to K+n of a set-up, and return their sums, rows or logs."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np

from simcards.compiler import native
from simcards.compiler.source import place_of
from simcards.engine import job as codes
from simcards.engine import running
from simcards.engine.job import Job, Lane
from simcards.engine.kernel import Kernel, kernel, settings_of
from simcards.model.cards import in_order
from simcards.model.columns import columns, measures
from simcards.model.fields import layout
from simcards.model.game import MAX_DECISIONS, Game
from simcards.run.setup import Setup
from simcards.search.searcher import Searcher, search_address
from simcards.support.arrays import Int64s, StopFlag
from simcards.support.errors import InputError

JOB, LANE = layout(Job), layout(Lane)


class StoppedError(Exception):
    """The scheduler no longer wants this chunk."""


@dataclass(frozen=True)
class Sums:
    """Exact sums over games, in Python's integers, which cannot overflow."""

    count: int
    moves: int
    seats: tuple[tuple[int, ...], ...]  # score, its square, share of the win in 420ths, its square
    measures: tuple[tuple[int, ...], ...]  # top, bottom, top², top × bottom, bottom²

    def __add__(self, other: "Sums") -> "Sums":
        def add(ours: tuple[tuple[int, ...], ...], theirs: tuple[tuple[int, ...], ...]) -> tuple[tuple[int, ...], ...]:
            return tuple(tuple(map(sum, zip(*pair, strict=True))) for pair in zip(ours, theirs, strict=True))

        seats, measured = add(self.seats, other.seats), add(self.measures, other.measures)
        return Sums(self.count + other.count, self.moves + other.moves, seats, measured)


@dataclass(frozen=True)
class Batch:
    sums: Sums
    rows: Int64s  # a row for each of `columns.columns`, a column for each game
    logs: Int64s  # a row for each game: its length, then for each deal the hands and the moves


def kernel_for(setup: Setup) -> Kernel:
    """Compiles or loads all that a set-up needs. Searching bots sit on the scalar path, and play out in lanes."""
    widest = kernel(setup.edition, native.use_lanes() if setup.lanes is None else setup.lanes)
    if not setup.searches:
        return widest
    search_address()
    return kernel(setup.edition, False)


def chooser_words(setup: Setup, budgets: bool = False) -> Int64s:
    words = np.zeros(len(LANE.span("choosers")), dtype=np.int64)
    for seat, player in enumerate(setup.seated):
        for kind, chooser in enumerate(player.choosers):
            words[seat * MAX_DECISIONS + kind] = chooser.budget if budgets else chooser.word
    return words


@lru_cache(maxsize=256)
def _template(setup: Setup, recording: bool = False) -> tuple[Int64s, Int64s, Int64s]:
    game, fixed = setup.new_game(), dict(setup.hands)
    game.recording = recording
    pack = in_order(game.cards & ~sum(fixed.values()))
    hands = [fixed.get(seat, 0) for seat in game.seats]
    values = {
        "seed": [setup.seed],
        "replica": [setup.replica],
        "pack": pack,
        "pack_size": [len(pack)],
        "fixed": hands,
        "room": list(accumulate(game.cards_each - hand.bit_count() for hand in hands)),
        "holders": [game.players + (game.cards.bit_count() > game.players * game.cards_each)],
        "budgets": list(chooser_words(setup, budgets=True)),
    }
    job = np.zeros(JOB.size, dtype=np.int64)
    for name, words in values.items():
        job[JOB.span(name)[: len(words)]] = words
    return job, chooser_words(setup), settings_of(game)


def tree_size(setup: Setup) -> int:
    return max((p.budget for player in setup.seated for p in player.choosers if p.bot == codes.ISMCTS), default=0)


def raise_faults(setup: Setup, engine: Kernel, complaint: int, fault: int, where: str, seat: int = 0) -> None:
    """Turns what the engine noted about a plugin into an error that points at the plugin's source."""
    game = setup.edition.game
    if complaint:
        raise InputError(f"{engine.library.notes[str(complaint)]} ({where})")
    if fault == codes.ILLEGAL_MOVE:
        numbers = {chooser.bot for chooser in setup.seated[seat].choosers}
        bots = [bot for number, bot in enumerate(setup.edition.bots, 1) if number in numbers] or setup.edition.bots
        bot = max(bots, key=lambda bot: bot.rule.__module__.partition(".")[0] != "simcards")
        raise InputError(f"{place_of(bot.rule)}: the bot {bot.name} chose a move that is not legal ({where})")
    causes = {
        codes.NO_MOVE: (game.legal, "the seat to move has no legal move"),
        codes.NO_SUCH_SEAT: (game.play, "`turn` is not a seat"),
        codes.ENDLESS_DEAL: (game.play, f"the deal never ends: it is not `over` after {codes.MAX_MOVES:,} moves"),
        codes.ENDLESS_MATCH: (game.match_over, f"the match never ends: it is not over after {codes.MAX_DEALS:,} deals"),
        codes.NO_WORLD: (game.reveal, "no deal of the hidden cards fits `lacks` and `fits`"),
    }
    if fault:
        rule, cause = causes[fault]
        raise InputError(f"{place_of(rule if rule.__module__ == game.__module__ else game)}: {cause} ({where})")


def _sums(setup: Setup, count: int, table: Int64s) -> Sums:
    totals = table.sum(axis=1).tolist()

    def words(name: str) -> list[int]:
        return [totals[slot] for slot in LANE.span(name)]

    by_seat = zip(*map(words, ("score_sums", "score_squares", "win_sums", "win_squares")), strict=True)
    terms, wanted = words("measure_sums"), len(measures(setup.edition.game, setup.in_match))
    measured = tuple(tuple(terms[5 * number : 5 * number + 5]) for number in range(wanted))
    return Sums(count, words("move_sum")[0], tuple(by_seat)[: setup.players], measured)


def play(
    setup: Setup,
    first: int,
    count: int,
    stop: StopFlag | None = None,
    *,
    rows: bool = False,
    facts: bool = True,
    log: int = 0,
) -> Batch:
    """Without `facts`, only the scores and wins of the rows can be relied on. `log` is the room for each game's log,
    in words; if that is too little, the games are played again with more."""
    engine, (template, choosers, settings) = kernel_for(setup), _template(setup, rows and facts)
    job, table, game = template.copy(), engine.allocate(Lane), engine.allocate(setup.edition.game)
    stop = np.zeros(1, dtype=np.int64) if stop is None else stop
    table[LANE.span("choosers")] = choosers[:, None]
    cells = np.empty((len(columns(setup.edition.game, setup.players, setup.in_match)) if rows else 0, count), np.int64)
    logs = np.zeros((count, log), dtype=np.int64)
    watched = log or choosers.any()
    values = {"first": first, "count": count, "stop": stop.ctypes.data, "plain": not watched}
    values["postpones"] = not watched and setup.edition.game.on_detour is not Game.on_detour
    values |= {"rows": cells.ctypes.data if rows else 0, "log": logs.ctypes.data if log else 0, "log_room": log}
    for name, value in values.items():
        job[JOB.slots[name]] = value
    searcher = None
    if setup.searches:
        searcher = Searcher(setup.edition, setup.new_game(), tree_size(setup), stop)
        searcher.attach(job)

    engine.call(running.play_games, job, table, game, settings)

    if stop[0]:
        raise StoppedError
    faults, complaint = table[LANE.slots["fault"]], JOB.slots["complaint"]
    complaints = job[complaint] or (searcher.job[complaint] if searcher else 0)
    if complaints or faults.any():
        lane = int(np.argmax(faults != 0))
        where = f"in {setup.unit} {first + table[LANE.slots['index'], lane]}" if faults.any() else f"in {setup.game}"
        raise_faults(setup, engine, complaints, faults[lane], where, table[LANE.slots["culprit"], lane])
    if log and logs[:, 0].max() > log:
        return play(setup, first, count, stop, rows=rows, log=int(logs[:, 0].max()))
    return Batch(_sums(setup, count, table), cells, logs)


def outcomes(setup: Setup, first: int, count: int, stop: StopFlag | None) -> tuple[Int64s, Int64s]:
    """Each seat's scores, and its shares of the win in 420ths."""
    rows = play(setup, first, count, stop, rows=True, facts=False).rows
    return rows[: setup.players].copy(), rows[setup.players : 2 * setup.players].copy()


def effort(setup: Setup) -> int:
    """A rough cost of one game, in random moves. It sizes chunks, and no result depends on it."""
    game = setup.new_game()
    moves = game.cards_each * game.players
    per_move = {0: 1, codes.MC: moves * 2, codes.PEEK: moves, codes.ISMCTS: moves * 12, codes.EXPERT: moves}
    costs = [max(per_move.get(p.bot, 6) * max(p.budget, 1) for p in player.choosers) for player in setup.seated]
    deals = max(10, game.target // 12) if setup.in_match else 1
    return sum(costs) * game.cards_each * deals
