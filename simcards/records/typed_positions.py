"""Completes a position whose moves are given without their seats, and perhaps without the dealer."""

from collections.abc import Iterator, Sequence

from simcards.catalog.decoder import decoder_of
from simcards.catalog.movement import movement
from simcards.catalog.referee import UNSEEN, Move, move_text
from simcards.catalog.setup import Setup
from simcards.catalog.witness import Witness
from simcards.model.decisions import Seat
from simcards.model.game import decision_named
from simcards.records import reading as records
from simcards.records.positions import History
from simcards.records.solver.turns import Reading, TooManyReadingsError, TurnReader
from simcards.records.typed_moves import TypedMove
from simcards.stepping.bot_query import BotQuery
from simcards.support.errors import InputError, brief

MOST_REFUSALS = 60  # of readings, before the search is given up
GIVE_SEATS = "Put each move's seat before it, as in 2:9C."
GIVE_ALL = "Give every move, with ? for each that you did not see."


def moves_as_typed(position: records.Record) -> str:
    """In the form that leaves nothing to be worked out."""
    moves = (records.as_list("moves", move) for move in records.as_list("moves", position["moves"]))
    return " ".join(f"{seat}:{text}" for seat, text in moves)


class _Search:
    """Judges the readings of some moves, and remembers what best explains a failure."""

    def __init__(self, setup: Setup, position: records.Record, typed: Sequence[TypedMove]) -> None:
        self._setup, self._position, self._typed = setup, position, typed
        self._refusals: list[InputError] = []
        self._out_of_turn: list[tuple[Seat, Reading]] = []
        self._dead_ends: list[tuple[int, str]] = []
        self._query: BotQuery | None = None

    def _history(self, position: records.Record) -> History:
        return History(self._setup.new_game(), position, position.get("seat"))

    def _with(self, dealer: Seat, reading: Reading) -> records.Record:
        game = self._setup.definition.game
        moves = [[move.seat, move_text(game, move.decision, move.bit)] for move in reading.moves]
        return {**self._position, "dealer": dealer, "moves": moves}

    def _check_could_be_seen(self, moves: Sequence[Move], referee: Witness) -> None:
        """A card that is typed with no more said is one that the asker saw. Otherwise cards that were meant as played
        could be taken for those that others passed or drew."""
        game, decoder = referee.game, decoder_of(self._setup)
        view = referee.view(decoder, game.turn, legal=0, luck=0)
        seen = {*view.dealt, *view.hand, *view.seen, *decoder.cards(game.played)}
        for number, (typed, move, (_, shown)) in enumerate(zip(self._typed, moves, view.moves, strict=False), 1):
            is_card = move.bit != UNSEEN and not decision_named(decoder.game, move.decision).words
            if is_card and ":" not in typed.text and shown.endswith("?") and decoder.cards(move.bit)[0] not in seen:
                raise InputError(
                    f"move {number}, {brief(str(typed))}, would be a `{move.decision}` of seat {move.seat}, "
                    f"which seat {game.turn} does not see."
                )

    def _check_sealed(self, moves: Sequence[Move], referee: Witness) -> None:
        """Sealed moves count for nothing until all are made, so the asker's own would be passed over."""
        if own := next((move for move in moves[referee.made :] if move.seat == referee.game.turn), None):
            raise InputError(f"seat {own.seat} has made its `{own.decision}`, and must wait until all are shown.")

    def _refusal(self, error: InputError, position: records.Record) -> InputError:
        moves = f"the moves as {moves_as_typed(position)}" if position["moves"] else "that no move has been made"
        may_lack_unseen = movement(self._setup).out_of_sight and not any("?" in move.text for move in self._typed)
        advice = f" {GIVE_ALL}" if may_lack_unseen and self._typed else ""
        return InputError(f"{error}\nThis takes seat {position['dealer']} to deal, and {moves}.{advice}")

    def _holds(self, dealer: Seat, reading: Reading) -> bool:
        self._query = self._query or BotQuery(self._setup.with_bots(["mc:1"]))
        position = self._with(dealer, reading)
        try:
            history = self._history(position)
            referee = history.position(self._query)
            self._check_sealed(reading.moves, referee)
            if len(history.clues.hands) == 1:
                self._check_could_be_seen(reading.moves, referee)
        except InputError as error:
            self._refusals.append(self._refusal(error, position))
            if len(self._refusals) > MOST_REFUSALS:
                raise TooManyReadingsError from None
            return False
        return True

    def fitting(self, dealers: Sequence[Seat]) -> Iterator[records.Record]:
        """Of readings that differ only in the dealer, the first."""
        found = set()
        for dealer in dealers:
            clues = self._history({**self._position, "dealer": dealer, "moves": []}).clues
            reader = TurnReader(clues, self._typed, movement(self._setup).out_of_sight)
            for reading in reader.readings():
                if not reading.reaches_the_asker:
                    self._out_of_turn.append((dealer, reading))
                elif reading.moves not in found and self._holds(dealer, reading):
                    found.add(reading.moves)
                    yield self._with(dealer, reading)
            self._dead_ends.append(reader.dead_end)

    def last_resort(self) -> records.Record:
        """Where nothing fits, raises the error of the reading that came nearest."""
        if not self._refusals and self._out_of_turn and self._holds(*self._out_of_turn[0]):
            return self._with(*self._out_of_turn[0])
        if self._refusals:
            raise self._refusals[0]
        made, objection = max(self._dead_ends, key=lambda end: end[0])
        raise InputError(f"move {made + 1}, {brief(str(self._typed[made]))}: {objection}.")


def _ambiguity(one: records.Record, other: records.Record) -> InputError:
    pairs = zip(moves_as_typed(one).split(), moves_as_typed(other).split(), strict=False)
    number, (this, that) = next((number, pair) for number, pair in enumerate(pairs, 1) if len(set(pair)) > 1)
    return InputError(f"move {number} could be {this} or {that}, and the rules do not say which. {GIVE_SEATS}")


def with_moves(setup: Setup, position: records.Record, typed: Sequence[TypedMove]) -> records.Record:
    """The position with these moves and a dealer. Without one it is seat 0, or else whichever seat fits."""
    search, given = _Search(setup, position, typed), records.written_deal(setup.new_game(), position).dealer
    try:
        for dealers in ([0], range(1, setup.players)) if given is None else ([given],):
            fitting = search.fitting(dealers)
            if first := next(fitting, None):
                if second := next(fitting, None):
                    raise _ambiguity(first, second)
                return first
        return search.last_resort()
    except TooManyReadingsError:
        raise InputError(f"the rules leave too many ways to share these moves among the seats. {GIVE_SEATS}") from None
