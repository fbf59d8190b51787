"""Finds a whole deal that fits a position, in which most cards are not given.

The solver knows no game. It learns what is possible only by playing the moves on the game's own rules. Any deal that
fits will do, since an honest bot gives the same answer in all of them. This is constraint satisfaction, in two steps.

1. `Tracer` deals a blank for each unknown card, and adds the moves one by one. When a move names a new card, some blank
   must have been that card, and each is tried until the moves so far are legal. It backtracks only over its guesses
   at unseen moves, so it can miss a deal that exists.
2. `Completer` matches the remaining cards to the remaining blanks, and repairs that deal by local search.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import combinations, islice, product

from simcards.catalog.referee import UNSEEN, Deal, Move, Referee, RuleBrokenError, pending_decision, snapshot
from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat
from simcards.model.game import Game
from simcards.model.roles import pack_of
from simcards.model.steps import begin_deal
from simcards.records.blanks import BLANKS, FIRST_BLANK, PartialDeal, Trail, Veil, hidden_holdings, substitute
from simcards.support.errors import InputError

SWAPS = 4000  # that the local search tries in all
PATIENCE = 400  # swaps without progress, after which it restarts
MOST_WORD_GUESSES = 300  # at the unseen words, that are tried for one move
GIVE_HAND = "If a rule picked cards out of another hand by suit or rank, give that hand too, as it may have been dealt."


@dataclass(frozen=True)
class Clues:
    """All that a position tells about its deal, besides the moves."""

    start: Game  # as it was before this deal
    dealer: Seat
    hands: dict[Seat, Cards]  # those that are given: each as dealt, or as it is now
    asker: Seat | None  # None for whoever is to move
    seen: list[Cards]  # what the asker saw though no move names it, in order; each has every copy of its card

    @property
    def sizes(self) -> list[int]:
        """The sizes of the hands as dealt."""
        return Referee(self.start).hand_sizes(self.dealer)

    def name(self, card: Cards) -> str:
        return pack_of(type(self.start)).names(card)[0]

    def follow(self, deal: Deal, asker: Seat | None, veils: Sequence[Veil] = ()) -> Trail:
        return Trail(Referee(snapshot(self.start)), deal, asker, veils=veils)

    def hand_over(self, game: Game) -> None:
        """Requires that the asker is to move in this game."""
        if game.over:
            raise InputError("the deal is over, so there is no move to advise on. `check` scores a finished deal.")
        decision = pending_decision(game)
        if decision.chance and self.asker in (None, game.turn):
            raise InputError(f"the next move, `{decision.name}`, is made by the shuffle. Add it to the moves.")
        if self.asker not in (None, game.turn):
            raise RuleBrokenError(f"it is the turn of seat {game.turn}, not of seat {self.asker}")
        if game.turn not in self.hands:
            raise InputError(f"it is the turn of seat {game.turn}, whose hand is not given.")


class Tracer:
    """Works through a position's moves, supposing that some cards were `dealt` to some seats.

    A given hand whose seat is not in `dealt` is taken to be as it is now.
    """

    def __init__(self, clues: Clues, dealt: Mapping[Seat, Cards]) -> None:
        self.clues, self.kind, self._dealt = clues, type(clues.start), dealt
        self.partial = PartialDeal.before_any_move(clues.start, clues.dealer, dealt)
        self.trail = self._follow(self.partial)
        self.moves: tuple[Move, ...] = ()  # as the position has them
        self._to_be_seen = clues.seen
        self._own_blanks = 0 if clues.asker is None else self.partial.deal.hands[clues.asker]
        self._name_what_was_seen()

    def copy(self) -> "Tracer":
        twin = copy(self)
        twin.trail = self._follow(self.partial)
        return twin

    def add(self, move: Move) -> None:
        """Goes on with a move, or raises the objection to the likeliest way in which it was made."""
        self.moves = (*self.moves, move)
        objections = []
        for _ in self._guessing_words():
            for partial in self._readings(move):
                objection = self._go_on(partial)
                if objection is None:
                    self._name_what_was_seen()
                    return
                objections.append(objection)
        raise objections[0]

    def other_words(self, deal: Deal, changes: int) -> Iterator[tuple[tuple[int, ...], Deal]]:
        """Yields the deal with other guesses at so many of its unseen words, the latest first, and which they are."""
        others = {
            number: [replace(move, bit=word) for word in each(move.kind(self.kind).any & ~move.bit)]
            for number, move in enumerate(deal.moves)
            if number >= len(self.moves) or self.moves[number].bit == UNSEEN
        }
        for numbers in combinations(filter(others.get, reversed(others)), changes):
            for moves in product(*(others[number] for number in numbers)):
                changed = dict(enumerate(deal.moves)) | dict(zip(numbers, moves, strict=True))
                yield numbers, replace(deal, moves=list(changed.values()))

    def _guessing_words(self) -> Iterator[None]:
        """Yields with the present guesses at the unseen words, and then after adopting each other that holds so far."""
        yield
        first = self.partial
        deals = (deal for changes in range(1, len(self.moves)) for _, deal in self.other_words(first.deal, changes))
        for deal in islice(deals, MOST_WORD_GUESSES):
            if self._adopt(replace(first, deal=deal)).objection is None:
                yield

    def finish(self) -> None:
        """Raises an error unless the given hands, the seen cards and the turn all agree with the moves."""
        self._wait_for_turn()
        for seat, hand in self.clues.hands.items():
            if seat not in self._dealt:
                self._fill_hand(seat, hand)
        self._require_all_that_was_seen()
        self.clues.hand_over(snapshot(self.trail.game))

    def _wait_for_turn(self) -> None:
        """Where all decide at once, anyone may ask first. So this adds the unseen moves before the asker's."""
        given = self.moves
        while not (game := self.trail.game).over and self.clues.asker not in (None, game.turn):
            kind = pending_decision(game)
            if kind.chance or not kind.sealed:
                break
            self.add(Move(game.turn, kind.name, UNSEEN))
        self.moves = given

    @property
    def asker(self) -> Seat | None:
        """The seat that asks. Where the position does not say, it is the seat to move, if its hand is given."""
        turn = self.trail.game.turn
        return turn if self.clues.asker is None and turn in self.clues.hands else self.clues.asker

    @property
    def stop(self) -> Moves:
        return pack_of(self.kind).stop

    def players_of(self, move: Moves) -> list[Seat]:
        """Returns the seats that would have to play now if they held this card, or any card to go on with."""
        moves = self.partial.deal.moves
        provided = self.partial.unplaced if move == self.stop else self.partial.unplaced & move
        seats = []
        for seat in self.clues.start.seats:
            game = snapshot(self.trail.previous)
            if self.trail.game.hands[seat] & BLANKS:
                game.hands[seat] |= provided
            if moves:
                game.play(moves[-1].bit)
            else:
                begin_deal(game)
            if (game.over, game.turn, game.decision) == (False, seat, "play"):
                seats.append(seat)
        return seats

    def _follow(self, partial: PartialDeal) -> Trail:
        return self.clues.follow(partial.deal, self.clues.asker, partial.veils)

    def askers_trail(self) -> Trail:
        """Returns the trail with what the asker saw, even if only the moves have shown who that is."""
        return self.clues.follow(self.partial.deal, self.asker, self.partial.veils)

    def _adopt(self, partial: PartialDeal) -> Trail:
        """Takes up this partial deal, unless its trail meets an objection."""
        trail = self._follow(partial)
        if trail.objection is None:
            self.partial, self.trail = partial, trail
        return trail

    # Finding a place for a card.

    def _placings(self, card: Cards, blanks: Cards) -> Iterator[PartialDeal]:
        """Yields deals with one of some blanks as this card. The oldest, which are the most constrained, come first."""
        blanks &= self.partial.blanks_for(card)
        in_hands = [blank for blank in self.trail.barred if blank & blanks]
        candidates = [*in_hands, *each(blanks & ~sum(in_hands))]
        for blank in sorted(candidates, key=lambda blank: bool(self.trail.surely_barred.get(blank, 0) & card)):
            yield self.partial.naming(blank, card)

    def _other_guesses(self, card: Cards) -> Iterator[PartialDeal]:
        """Yields deals in which a card has left its place by a move that was not seen."""
        for index in reversed(self.partial.guesses):
            yield self.partial.guessing_again(index, card)

    def _keeping_a_blank(self, card: Cards, seat: Seat) -> Iterator[PartialDeal]:
        """Yields deals in which a seat that was guessed to part with a blank kept it, and gave up a known card."""
        known = 0 if seat in self.clues.hands else self.trail.game.hands[seat] & ~BLANKS
        for index in reversed(self.partial.guesses):
            blank = self.partial.deal.moves[index].bit & self.partial.blanks_for(card)
            for other in each(known if blank else 0):
                yield self.partial.guessing_again(index, other).naming(blank, card)

    def _guess_again(self, card: Cards, wanted: Callable[[Trail], bool]) -> bool:
        """Adopts another guess at an unseen move of a card, if one leads to what is wanted."""
        for partial in self._other_guesses(card):
            trail = self._follow(partial)
            if trail.objection is None and wanted(trail):
                self.partial, self.trail = partial, trail
                return True
        return False

    # The moves.

    def _readings_of_unseen(self, move: Move, legal: Moves) -> Iterator[PartialDeal]:
        game = self.trail.game
        known = max((held & legal for held in hidden_holdings(game)), key=int.bit_count)
        if not legal & BLANKS and known.bit_count() > 1:
            yield self.partial.veiling(known).then_guessing(replace(move, bit=self.partial.next_blank))
        yield self.partial.then_guessing(replace(move, bit=lowest(legal & BLANKS) or lowest(legal) or FIRST_BLANK))

    def _readings_of_card(self, move: Move, legal: Moves) -> Iterator[PartialDeal]:
        game = self.trail.game
        unplaced = lowest(move.bit & self.partial.unplaced)
        placed = list(each(move.bit & ~self.partial.unplaced))
        if unplaced & legal:  # it only names the card, as in calling for a partner
            yield self.partial.then(replace(move, bit=unplaced))
        for card in placed:
            if not card & game.played:
                yield self.partial.then(replace(move, bit=card))
        source = game.hands[move.seat] if move.decision == "play" else legal & BLANKS or game.hands[move.seat]
        for partial in self._placings(unplaced, source):
            yield partial.then(replace(move, bit=unplaced))
        for held in hidden_holdings(game):
            for partial in islice(self._placings(unplaced, held & ~source), 1):
                yield partial.then(replace(move, bit=unplaced))
        yield self.partial.then(replace(move, bit=lowest(move.bit)))
        for partial in self._keeping_a_blank(unplaced, move.seat):
            yield partial.then(replace(move, bit=unplaced))
        for card in placed:
            for partial in self._other_guesses(card):
                yield partial.then(replace(move, bit=card))

    def _readings(self, move: Move) -> Iterable[PartialDeal]:
        """Returns the ways in which the history might go on with this move, the likeliest first."""
        kind = move.kind(self.kind)
        if kind.words and move.bit == UNSEEN:
            if not kind.sealed or move.seat == self.clues.asker:
                raise InputError(f"move {len(self.moves)} is no secret from the seat that asks, so name it.")
            return [self.partial.then(replace(move, bit=word)) for word in each(kind.any)]
        if move.bit == self.stop or kind.words:
            return [self.partial.then(move)]
        game = self.trail.game
        is_due = (game.over, game.turn, game.decision) == (False, move.seat, move.decision)
        legal = self.trail.referee.legal() if is_due and (move.decision != "play" or move.bit == UNSEEN) else 0
        return self._readings_of_unseen(move, legal) if move.bit == UNSEEN else self._readings_of_card(move, legal)

    def _go_on(self, partial: PartialDeal) -> RuleBrokenError | None:
        """Adopts a partial deal that has one more move, or gives the objection. Only a changed past is replayed."""
        *past, move = partial.deal.moves
        has_same_past = (replace(partial.deal, moves=past), partial.veils) == (self.partial.deal, self.partial.veils)
        if has_same_past and move.bit != self.stop:
            objection = self.trail.objection_to(move)
            if objection is None:
                self.partial = partial
                self.trail.advance(move)
            return objection
        trail = self._adopt(partial)
        if trail.objection is None or trail.referee.made == len(past):
            return trail.objection
        text = move.text(self.kind)
        return RuleBrokenError(f"move {len(past) + 1}, {text} by seat {move.seat}, contradicts {self._clash(trail)}")

    def _clash(self, trail: Trail) -> str:
        """Names the earlier move at which a trail has stopped, and says why."""
        made, game = trail.referee.made, trail.game
        earlier = self.moves[made]
        could_play = not game.over and (game.turn, game.decision) == (earlier.seat, "play")
        if could_play and earlier.kind(self.kind).chance:
            return f"move {made + 1}: seat {earlier.seat} had to `{earlier.decision}` there, so it held no such card"
        return str(trail.objection)

    # The cards that the position gives outside its moves.

    def _place(self, copies: Cards, blanks: Cards, failure: str) -> None:
        """Makes one of some blanks a copy of a card."""
        reasons = []
        for partial in self._placings(lowest(copies & self.partial.unplaced), blanks):
            objection = self._adopt(partial).objection
            if objection is None:
                return
            reasons.append(f", given {objection}")
        raise RuleBrokenError(failure + "".join(reasons[:1]))

    def _name_what_was_seen(self) -> None:
        """Gives the next cards of `seen` to the blanks that the asker has just seen, besides those of its own hand."""
        while self._to_be_seen and (unnamed := self.trail.seen & BLANKS & ~self._own_blanks):
            copies, *self._to_be_seen = self._to_be_seen
            self._see(copies, unnamed)

    def _see(self, copies: Cards, unnamed: Cards) -> None:
        """Accounts for one card of `seen`. One that the asker already knew needs no blank, so it is optional."""

        def names_a_blank(trail: Trail) -> bool:
            return (trail.seen & BLANKS).bit_count() < (self.trail.seen & BLANKS).bit_count()

        sighting = self.trail.first_sighting(unnamed)
        placed = not copies & self.partial.unplaced
        if placed and (copies & sighting or self._guess_again(lowest(copies), names_a_blank)):
            return
        if copies & self.trail.seen & (copies if placed else self.partial.unplaced):
            return
        failure = f"seat {self.clues.asker} cannot have seen {self.clues.name(copies)} where `seen` has it"
        self._place(copies, sighting & unnamed, failure)

    def _fill_hand(self, seat: Seat, hand: Cards) -> None:
        """Makes a seat's hand now the given one."""
        pack, size = pack_of(self.kind), self.trail.game.hands[seat].bit_count()
        if hand.bit_count() != size:
            advice = f" {GIVE_HAND}" if hand.bit_count() > max(size, self.clues.sizes[seat]) else ""
            raise InputError(
                f"the hand of seat {seat} has {hand.bit_count()} cards; "
                f"it is dealt {self.clues.sizes[seat]}, and holds {size} after these moves.{advice}"
            )
        for name in pack.names(hand):
            copies = pack.read(name)
            if (self.trail.game.hands[seat] & copies).bit_count() < (hand & copies).bit_count():
                self._put_in_hand(seat, copies)

    def _put_in_hand(self, seat: Seat, copies: Cards) -> None:
        held = self.trail.game.hands[seat]
        wanted = held & ~BLANKS | lowest(copies & ~held)
        if not copies & self.partial.unplaced and self._guess_again(
            wanted & ~held, lambda trail: trail.game.hands[seat] & ~BLANKS == wanted
        ):
            return
        self._place(copies, held, f"seat {seat} cannot hold {self.clues.name(copies)} after these moves")

    def _require_all_that_was_seen(self) -> None:
        asker, seen = self.asker, self.askers_trail().seen
        for copies in self._to_be_seen:
            if not copies & seen:
                raise InputError(
                    f"`seen` has {self.clues.name(copies)}, but no move lets seat {asker} see it. {GIVE_HAND}"
                )
        for number, move in enumerate(self.partial.deal.moves, 1):
            if move.bit & seen & BLANKS:
                raise InputError(
                    f"seat {asker} saw the card of move {number}, so name it in place of `?`, or in `seen`."
                )
        if seen & BLANKS:
            raise InputError(f"seat {asker} has seen cards that no move names. List them in `seen`, in order.")


@dataclass(frozen=True)
class _Attempt:
    deal: Deal
    progress: int  # how many moves come before the fault
    fault: RuleBrokenError | None


class Completer:
    """Turns the partial deal of a finished tracer into a whole one.

    A trail does not catch all that moves show, such as that a hand holds some seven, so the cards that are matched to
    the blanks may not fit. They are then swapped at random, keeping each swap that does not bring the first fault
    forward: stochastic hill climbing, with sideways moves and restarts.
    """

    def __init__(self, tracer: Tracer) -> None:
        self.clues, self.partial, self.asker = tracer.clues, tracer.partial, tracer.asker
        self.trail = tracer.askers_trail()
        self._movable = list(each(self.clues.start.cards & ~sum(self.clues.hands.values())))
        self._swaps_left = SWAPS

    def deal(self) -> Deal:
        """Returns a deal that fits, or raises the fault of the best attempt when the swaps run out."""
        failures: list[tuple[int, str]] = []
        while self._swaps_left:
            deal = self.partial.completed(self.trail.barred, sample=len(failures))
            if deal is None:
                raise RuleBrokenError(
                    "the other players cannot hold the unseen cards, given what their moves have shown"
                )
            attempt = self._improved(self._judged(deal), random.Random(len(failures)))
            if attempt.fault is None:
                return attempt.deal
            failures.append((attempt.progress, str(attempt.fault)))
        raise RuleBrokenError(f"in the closest of those tried, {max(failures)[1]}")

    def _judged(self, deal: Deal) -> _Attempt:
        trail = self.clues.follow(deal, self.asker)
        for made, (seen, expected) in enumerate(zip(trail.seen_after, self.trail.seen_after, strict=False)):
            if seen != expected:
                name = self.clues.name(seen ^ expected)
                fault = f"what seat {self.asker} sees of {name} after {made} moves is not what the position says"
                return _Attempt(deal, made - 1, RuleBrokenError(f"{fault}; list all that it saw in `seen`"))
        return _Attempt(deal, trail.referee.made, trail.objection or self._fault_at_the_end(trail.game))

    def _fault_at_the_end(self, game: Game) -> RuleBrokenError | None:
        expected = self.trail.game
        if game.over:
            return RuleBrokenError("the deal is over")
        if (game.turn, game.decision) != (expected.turn, expected.decision):
            return RuleBrokenError(f"seat {game.turn} is next, to `{game.decision}`")
        for seat in self.clues.hands:
            if expected.hands[seat] & game.cards & ~game.hands[seat]:
                return RuleBrokenError(f"seat {seat} is left with other cards")
        return None

    def _improved(self, attempt: _Attempt, generator: random.Random) -> _Attempt:
        patience = PATIENCE
        while attempt.fault and patience and self._swaps_left:
            self._swaps_left -= 1
            other = self._judged(self._swapped(attempt.deal, generator))
            patience = PATIENCE if other.progress > attempt.progress else patience - 1
            if other.progress >= attempt.progress:
                attempt = other
        return attempt

    def _swapped(self, deal: Deal, generator: random.Random) -> Deal:
        """Exchanges two cards in the deal and in the guessed moves. The position's own moves stay."""
        cards: list[Cards] = generator.sample(self._movable, min(2, len(self._movable)))
        swapped = substitute(type(self.clues.start), deal, dict(zip(cards, reversed(cards), strict=True)))
        moves = list(deal.moves)
        for index in self.partial.guesses:
            moves[index] = swapped.moves[index]
        return replace(swapped, moves=moves)
