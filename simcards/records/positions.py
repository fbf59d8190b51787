"""Reads a position: a deal's record that stops where a seat must move, and holds only what that seat has seen."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from simcards.catalog.referee import UNSEEN, Deal, Move, RuleBrokenError, snapshot
from simcards.catalog.setup import Setup
from simcards.catalog.views import Witness, decoder_of, public_difference
from simcards.engine.job import MAX_DEALS, MAX_MOVES
from simcards.engine.secrecy import is_replayed
from simcards.model.cards import Cards
from simcards.model.decisions import Seat
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.narration import narrator_of
from simcards.model.roles import pack_of
from simcards.records import reading
from simcards.records.reading import LARGEST_NUMBER, Record
from simcards.records.solver import Clues, Completer, Tracer
from simcards.records.typed_moves import read_move, split_moves
from simcards.support.errors import InputError, brief
from simcards.support.parsing import named, whole_number

MOST_DETOURS = 400  # moves that are tried for seats that turn out not to have made them, before the seats are asked for
OTHER_DEALS = 8  # that are tried, to see whether a public field rests on cards that are not given
GIVE_SEATS = "Put each move's seat before it, as in 2:9C."
GIVE_ALL = "Give every move, with ? for each that you did not see."

_WITH_SEAT = re.compile(r"([0-9]+):(.+)")


def _cards_seen(game: Game, record: Record) -> list[Cards]:
    """Returns the cards of `seen`, in order, with every copy of each."""
    given, pack = record.get("seen") or [], pack_of(type(game))
    names = pack.spelled_out(given if isinstance(given, str) else reading.as_list("seen", given))
    cards = [pack.read(name) for name in names]
    for copies in cards:
        if not copies & game.cards:
            raise InputError(f"{pack.names(copies)[0]} is not in the pack of this game.")
    return [copies & game.cards for copies in cards]


def _restore_match_fields(game: Game, given: object) -> None:
    """Sets the game's own fields that last a match, such as the bags in Spades."""
    general = layout(Game).fields
    lasting = {
        name: spec for name, spec in layout(type(game)).fields.items() if spec.lasts_match and name not in general
    }
    for key, value in reading.as_object("fields", given).items():
        name = named("field that lasts a match", key, lasting)
        if lasting[name].by_seat:
            setattr(game, name, reading.numbers_in({name: value}, name, game.players))
        else:
            setattr(game, name, whole_number(f"`{name}`", value, -LARGEST_NUMBER, LARGEST_NUMBER))


def _resume_match(game: Game, record: Record, moves: list[Move]) -> None:
    game.totals = reading.numbers_in(record, "totals", game.players) or game.totals
    _restore_match_fields(game, record.get("fields"))
    still_open = None if record.get("open") is None else list(map(str, reading.as_list("open", record["open"])))
    narrator_of(game).resume_match(still_open, [move.text(type(game)) for move in moves])
    if game.match_over():
        raise InputError(f"with totals {game.totals} after {game.deals} deals, the match is already over.")


def _are_pending(game: Game, moves: Sequence[Move]) -> bool:
    """Says whether these are the sealed words of an unfinished first round, which tell nobody anything."""
    kinds = [move.kind(type(game)) for move in moves]
    return len(moves) < game.players and all(kind.sealed and kind.words and not kind.chance for kind in kinds)


def _asker(game: Game, seat: object, given: list[Seat], moves: list[Move]) -> Seat | None:
    if seat is not None:
        return whole_number("`seat`", seat, 0, game.players - 1)
    if len(given) == 1:
        return given[0]
    return game.left(moves[-1].seat) if moves and _are_pending(game, moves) else None


def _read_clues(game: Game, record: Record) -> tuple[Clues, list[Move]]:
    written = reading.written_deal(game, record, allow_unseen=True)
    dealer, moves, seen = written.dealer or 0, written.moves, _cards_seen(game, record)
    if record.get("deals_played") is not None:  # it can matter without `totals` too, as for the way of passing cards
        game.deals = whole_number("`deals_played`", record["deals_played"], 0, MAX_DEALS)
    elif game.in_match:
        game.deals = dealer
    if game.in_match:
        game.dealer = dealer
        _resume_match(game, record, moves)
    hands = {owner: hand for owner, hand in enumerate(written.hands) if hand}
    if not hands:
        raise InputError("`hands` must give the hand of the seat that asks.")
    asker = _asker(game, record.get("seat"), list(hands), moves)
    if seen and asker is None:
        raise InputError("with `seen` and several hands, `seat` must say who asks.")
    return Clues(game, dealer, hands, asker, seen), [] if _are_pending(game, moves) else moves


def _dealt_hands(clues: Clues, moves: Sequence[Move]) -> list[dict[Seat, Cards]]:
    """Returns the ways to take the given hands, the likelier first. A full hand may be as dealt, or as it is now."""
    played, sizes = [0] * clues.start.players, clues.sizes
    for move in moves:
        if move.decision == "play":
            played[move.seat] |= move.bit & clues.start.cards
    full = {seat: hand for seat, hand in clues.hands.items() if hand.bit_count() == sizes[seat]}
    likeliest = {seat: hand for seat, hand in full.items() if hand & played[seat] or not played[seat]}
    ways: list[dict[Seat, Cards]] = []
    for dealt in (likeliest, full, {}):
        if dealt not in ways:
            ways.append(dealt)
    return ways


def _likeliest_trace(clues: Clues, moves: Sequence[Move]) -> Tracer:
    errors = []
    for dealt in _dealt_hands(clues, moves):
        try:
            tracer = Tracer(clues, dealt)
            for move in moves:
                tracer.add(move)
            tracer.finish()
            return tracer
        except (RuleBrokenError, InputError) as error:
            errors.append(error)
    raise errors[0]


def _explained(error: Exception) -> str:
    return f"no deal fits this history: {error}." if isinstance(error, RuleBrokenError) else str(error)


def _other_guesses(tracer: Tracer, deal: Deal) -> Iterator[tuple[Deal, str]]:
    """Yields the deal with another guess at something that the position leaves open, and the way to settle that."""
    for (number,), guess in tracer.other_words(deal, 1):
        move = deal.moves[number]
        yield guess, f"Name move {number + 1}, the `{move.decision}` of seat {move.seat}"
    for sample in range(OTHER_DEALS if is_replayed(tracer.kind) else 0):
        if other := tracer.partial.completed(tracer.trail.barred, sample):
            yield other, "Give the other hands too"


def _require_public_fields(tracer: Tracer, deal: Deal, game: Game) -> None:
    """Refuses a position that leaves a public field to a guess, since a search would take that value for known."""
    for other, remedy in _other_guesses(tracer, deal):
        trail = tracer.clues.follow(other, None)
        name = None if trail.objection else public_difference(game, trail.game)
        if name and name not in layout(Game).fields:
            raise InputError(
                f"everyone can see `{name}`, but the position does not tell it. {remedy}. Where you do not know, any "
                "guess that agrees with what you saw will do."
            )


def read_position(setup: Setup, record: Record) -> Witness:
    """Returns the game at the asker's turn, in some deal that fits. An honest bot's answer is the same in all."""
    clues, moves = _read_clues(setup.new_game(), record)
    if setup.seated[0].cheats and (len(clues.hands) < setup.players or any(move.bit == UNSEEN for move in moves)):
        raise InputError("peek cheats by seeing every hand, so the record must give them all.")
    referee = Witness(snapshot(clues.start))
    try:
        tracer = _likeliest_trace(clues, moves)
        deal = Completer(tracer).deal()
        referee.start(deal)
        for move in deal.moves:
            referee.force(move)
        clues.hand_over(referee.game)
        _require_public_fields(tracer, deal, referee.game)
        if not referee.legal():
            raise RuleBrokenError(f"seat {referee.game.turn} cannot be the one to move")
    except RuleBrokenError as error:
        raise InputError(_explained(error)) from None
    return referee


# Moves that are typed without their seats or their decisions.


@dataclass(frozen=True)
class _TypedMove:
    text: str
    seat: Seat | None = None


def _typed_move(entry: object, players: int) -> _TypedMove:
    match entry:
        case str() if with_seat := _WITH_SEAT.fullmatch(entry.strip()):
            return _typed_move(with_seat.groups(), players)
        case str() | int():
            return _TypedMove(str(entry).strip())
        case [seat, str() | int() as text]:
            return _TypedMove(str(text), whole_number(f"the seat of {brief(text)}", seat, 0, players - 1))
    raise InputError(f'a move must look like "AS" or "1:AS", not {brief(entry)}.')


def moves_as_typed(position: Record) -> str:
    """Returns a position's moves in the form that leaves nothing to be worked out."""
    moves = (reading.as_list("moves", move) for move in reading.as_list("moves", position["moves"]))
    return " ".join(f"{seat}:{text}" for seat, text in moves)


class _SeatSearch:
    """A depth-first search for the seat and the decision of each move.

    It branches only where the turn rests on a hidden hand, as for the first lead in Hearts.
    """

    def __init__(self, setup: Setup, position: Record, typed: list[_TypedMove]) -> None:
        self._setup, self._position, self._typed = setup, position, typed
        self._steps_left = MOST_DETOURS + 2 * setup.players * len(typed)  # each dealer, with each way to take a hand
        self._as_plays = [self._as_play(move.text) for move in typed]
        self._furthest = (-1, False)  # how many moves held, and whether a given hand is to blame for the next
        self.failure = ""  # of the reading that got furthest

    def _as_play(self, text: str) -> Cards:
        with contextlib.suppress(InputError):
            decision, bit = read_move(self._setup.definition.game, "play", text)
            return bit if decision == "play" else UNSEEN
        return UNSEEN

    def _meanings(self, tracer: Tracer) -> list[Move]:
        """Returns what the next move could be. If nothing fits, it is the move that is due, which will say why."""
        game, number = tracer.trail.game, len(tracer.moves)
        typed, card, later = self._typed[number], self._as_plays[number], self._as_plays[number + 1 :]
        seats = tracer.players_of(card) if card else []
        plays = [Move(seat, "play", card) for seat in seats if typed.seat in (None, seat)]
        may_be_drawn = game.decision != "play" and card != tracer.stop and (card in later or not later)
        if plays and not may_be_drawn:
            return plays
        seat = game.turn % game.players if typed.seat is None else typed.seat  # with blanks, it may be nobody's turn
        try:
            due = Move(seat, *read_move(type(game), game.decision, typed.text))
        except InputError as error:
            if not plays:
                due_here = "" if game.decision == "play" else f"a `{game.decision}` is due here: "
                raise InputError(f"move {number + 1}, {brief(typed.text)}: {due_here}{error}") from None
            return plays
        return plays if due in plays else [*plays, due]

    def _record(self, tracer: Tracer) -> Record:
        moves = [[move.seat, move.text(tracer.kind)] for move in tracer.moves]
        return {**self._position, "dealer": tracer.clues.dealer, "moves": moves}

    def _check_finished(self, tracer: Tracer) -> None:
        """Refuses a reading that does not hold, or in which the asker did not see a card that was typed bare.

        Otherwise cards that were meant as played could be taken for those that others passed or drew.
        """
        game = tracer.trail.game
        for move in tracer.moves if _are_pending(game, tracer.moves) else ():
            if move.seat == tracer.asker:
                raise InputError(f"seat {move.seat} has made its `{move.decision}`, and must wait until all are shown.")
        tracer.finish()
        referee = read_position(self._setup, self._record(tracer))
        if len(tracer.clues.hands) > 1:
            return
        shown = referee.view(decoder_of(self._setup), referee.game.turn, legal=0, random_bits=0).moves
        for number, (typed, move, (_, text)) in enumerate(zip(self._typed, tracer.moves, shown, strict=False), 1):
            is_card = move.bit != UNSEEN and not move.kind(tracer.kind).words
            if is_card and ":" not in typed.text and text.endswith("?") and not move.bit & tracer.trail.seen:
                raise InputError(
                    f"move {number}, {brief(typed.text)}, would be a `{move.decision}` of seat {move.seat}, "
                    f"which seat {tracer.asker} does not see."
                )

    def _note_failure(self, tracer: Tracer, error: Exception) -> None:
        made = len(tracer.partial.deal.moves)
        progress = made, made < len(tracer.moves) and tracer.moves[made].seat in tracer.clues.hands
        if progress <= self._furthest:
            return
        record = self._record(tracer)
        moves = f"the moves as {moves_as_typed(record)}" if tracer.moves else "that no move has been made"
        self._furthest = progress
        self.failure = f"{_explained(error)}\nThis takes seat {record['dealer']} to deal, and {moves}."
        moves_cards = any(move.decision != "play" and not move.kind(tracer.kind).words for move in tracer.moves)
        if moves_cards and not any("?" in move.text for move in self._typed):
            self.failure += f" {GIVE_ALL}"

    def _readings(self, start: Tracer, *, notes_failures: bool) -> Iterator[Record]:
        stack: list[tuple[Tracer, Move | None]] = [(start, None)]
        while stack:
            self._steps_left -= 1
            if self._steps_left < 0:
                raise InputError(f"the rules leave too many ways to share these moves among the seats. {GIVE_SEATS}")
            tracer, move = stack.pop()
            try:
                if move:
                    tracer.add(move)
                if len(tracer.moves) == len(self._typed):
                    self._check_finished(tracer)
                    yield self._record(tracer)
                    continue
                first, *others = self._meanings(tracer)
                stack += [(tracer.copy(), other) for other in reversed(others)]
                stack.append((tracer, first))
            except (RuleBrokenError, InputError) as error:
                if notes_failures:
                    self._note_failure(tracer, error)

    def readings(self, dealer: Seat) -> Iterator[Record]:
        """Yields the positions that the moves could mean with this dealer. One may come more than once."""
        clues, _ = _read_clues(self._setup.new_game(), {**self._position, "dealer": dealer})
        for number, dealt in enumerate(_dealt_hands(clues, [])):
            readings = self._readings(Tracer(clues, dealt), notes_failures=number == 0)
            if first := next(readings, None):
                yield first
                yield from readings
                return


def with_moves(setup: Setup, position: Record, given: str | Iterable[object]) -> Record:
    """Returns the position with these moves, and with a dealer. Without one it is seat 0, or else whichever fits.

    The moves are one text, or a list of texts and of the pairs that records have. If they can be read in two ways, the
    user is asked for the seats.
    """
    entries = split_moves(setup.definition.game, given) if isinstance(given, str) else list(given)
    if len(entries) > MAX_MOVES:
        raise InputError(f"a position may have {MAX_MOVES:,} moves, and this has {len(entries):,}.")
    search = _SeatSearch(setup, position, [_typed_move(entry, setup.players) for entry in entries])
    dealer = reading.written_deal(setup.new_game(), position).dealer
    for dealers in ([0], range(1, setup.players)) if dealer is None else ([dealer],):
        readings = (found for dealer in dealers for found in search.readings(dealer))
        if first := next(readings, None):
            for other in readings:
                pairs = zip(moves_as_typed(first).split(), moves_as_typed(other).split(), strict=False)
                for number, (this, that) in enumerate(pairs, 1):
                    if this != that:
                        raise InputError(
                            f"move {number} could be {this} or {that}, and the rules do not say which. {GIVE_SEATS}"
                        )
            return first
    raise InputError(search.failure)
