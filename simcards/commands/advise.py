"""What should I play here?"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from simcards.commands.request import Number, Plugins, plugins_of
from simcards.commands.result import Result, frame
from simcards.engine import job as codes
from simcards.formats import records
from simcards.formats.positions import History
from simcards.model.strategy import CERTAIN
from simcards.present import text
from simcards.run import specs
from simcards.run.catalog import blaming
from simcards.run.consultant import Consultant, Playouts
from simcards.run.referee import Referee, decision_named, move_text
from simcards.run.setup import MAX_NUMBER, Setup
from simcards.stats.estimates import Moments, critical, finite
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

if TYPE_CHECKING:
    import polars as pl


def _points(found: Playouts) -> Moments:
    return Moments.summed(found.tries, found.points, found.point_squares)


def _within_noise(best: Playouts, other: Playouts) -> bool:
    if best.tries < 2:
        return True
    if best.products:
        squares = best.products[best.move] - 2 * best.products[other.move] + other.products[other.move]
        noise = Moments.summed(best.tries, best.value - other.value, squares).stderr
    else:
        noise = (_points(best).stderr ** 2 + _points(other).stderr ** 2) ** 0.5
    return (best.value - other.value) / best.tries <= critical(best.tries) * noise


@dataclass(frozen=True, repr=False)
class Advice(Result):
    seat: int
    move: str
    _setup: Setup
    _values: list[dict[str, Any]]
    _close: list[str]
    _valued_by: str

    @property
    def values(self) -> "pl.DataFrame":
        """Every legal move, best first."""
        return frame(self._values)

    @property
    def within_noise(self) -> bool:
        """Whether the top moves are too close to tell apart."""
        return len(self._close) > 1

    def to_dict(self) -> dict[str, Any]:
        bot = self._setup.bots[0]
        return self._setup.header(self._values[0]["playouts"]) | {
            "seat": self.seat,
            "move": self.move,
            "values": self._values,
            "within_noise": self.within_noise,
            "close": self._close,
            "bot": bot,
            "cheats": specs.label(bot) != bot,
            "valued_by": self._valued_by,
        }

    def __str__(self) -> str:
        chances = "win_chance" in self._values[0]
        rows = [
            [
                value["move"],
                text.number(value["mean"]),
                "?" if value["stderr"] is None else text.number(value["stderr"]),
            ]
            + ([f"{value['win_chance']:.1%}"] if chances else [])
            for value in self._values
        ]
        kind = "penalty" if self._setup.edition.game.low_wins else "score"
        lines = [f"{self._setup.title}: {specs.label(self._setup.bots[0])} plays {self.move} for seat {self.seat}.", ""]
        lines += [text.table(["move", f"mean {kind}", "stderr", *["chance to win the match"] * chances], rows), ""]
        lines.append(
            f"Each value is this deal's, from {self._values[0]['playouts']:,} playouts by "
            f"{specs.label(self._valued_by)}."
        )
        if self.within_noise:
            lines.append(f"{text.listing(self._close)} are within noise of each other.")
        return "\n".join(lines)


def _interruptibly(consultant: Consultant, work: Callable[[], Advice]) -> Advice:
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(work).result()
        finally:
            consultant.stop[0] = 1


def _advice(setup: Setup, consultant: Consultant, referee: Referee) -> Advice:
    game, kind = referee.game, setup.edition.game
    decision = decision_named(kind, game.decision)
    if decision.chance:
        raise InputError(f"the next move, `{decision.name}`, is made by the shuffle. Add it to the record.")
    chooser = setup.seated[0].choosers[kind.decisions.index(decision)]
    valuer = chooser if chooser.searches else specs.player(setup.edition, "expert").choosers[0]
    found = sorted(consultant.values(referee, valuer, referee.legal()), key=lambda playouts: -playouts.value)
    move, allowed = consultant.move(referee) if chooser.habits or not chooser.searches else (0, referee.legal())
    if chooser.searches:
        move = next(playouts.move for playouts in found if playouts.move & allowed)
    values = []
    for playouts in found:
        points = _points(playouts)
        value = {
            "move": move_text(kind, game.decision, playouts.move),
            "mean": points.mean,
            "stderr": finite(points.stderr),
        }
        if setup.in_match and valuer.bot == codes.EXPERT:
            value["win_chance"] = playouts.value / playouts.tries / CERTAIN
        values.append(value | {"playouts": playouts.tries})
    close = [move_text(kind, game.decision, playouts.move) for playouts in found if _within_noise(found[0], playouts)]
    valued_by = setup.bots[0] if chooser.searches else "expert"
    return Advice(game.turn, move_text(kind, game.decision, move), setup, values, close, valued_by)


def advise(
    source: records.Records,
    *,
    bot: str = "expert",
    seat: Number | None = None,
    seed: Number = 0,
    plugins: Plugins = None,
    plugin: Plugins = None,
) -> Advice:
    """The best move, and each move's value, in a deal's record that stops where a seat must move."""
    sources = plugins_of({"plugins": plugins, "plugin": plugin})
    (_, record), *more = islice(records.read_records(source), 2)
    records.required(record)
    if more or record.get("deals") is not None:
        raise InputError("advise reads one unfinished deal. For a match, give that deal with the `totals` so far.")
    in_match = record.get("totals") is not None or record.get("open") is not None
    setup = records.setup_of(record, "match" if in_match else "deal", sources).with_bots([bot])
    setup = replace(setup, seed=whole_number("--seed", seed, 0, MAX_NUMBER))
    with blaming(sources):
        history = History(setup.new_game(), record, record.get("seat") if seat is None else seat)
        if setup.seated[0].cheats and len(history.known) < setup.players:
            raise InputError("peek cheats by seeing every hand, so the record must give them all.")
        consultant = Consultant(setup)
        return _interruptibly(consultant, lambda: _advice(setup, consultant, history.position(consultant)))
