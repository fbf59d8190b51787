"""Finds deals that fit a position in which cards move out of sight.

Each unknown card starts as a blank. When a move names a card that is in no place yet, some blank must have been that
card, and each is tried until the history holds up to there.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from simcards.catalog.referee import UNSEEN, Deal, Move, Referee, RuleBrokenError, move_text, snapshot
from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.model.decisions import Seat
from simcards.model.game import decision_named
from simcards.model.roles import pack_of
from simcards.records import reading
from simcards.records.solver.blanks import BLANKS, FIRST_BLANK, Trail, hidden_holdings
from simcards.records.solver.clues import Clues
from simcards.records.solver.completion import Completer
from simcards.records.solver.drafts import Draft
from simcards.records.solver.sightings import Choices, Sighting, sightings
from simcards.support.errors import InputError


class SightingError(InputError):
    """All the moves hold, but the cards that the asker saw are not those that the position names."""


class Tracer:
    """Works through a position, taking the hands of some seats to be given as dealt, and the rest as they are now.

    With `choices`, it also looks after each move for unknown cards that the move brought to light.
    """

    def __init__(self, clues: Clues, as_dealt: Iterable[Seat], choices: Choices | None = None) -> None:
        self._choices = choices
        self.clues, self.kind = clues, type(clues.start)
        self.dealt = {seat: reading.whole_hand(seat, clues.hands[seat], clues.sizes[seat]) for seat in as_dealt}
        self.draft = Draft.before_any_move(clues, self.dealt)
        self.trail = self._follow(self.draft, clues.asker)
        self._to_be_seen = list(clues.seen)

    def trace(self) -> None:
        """Raises an error unless the whole position holds."""
        own_blanks = 0 if self.clues.asker is None else self.draft.deal.hands[self.clues.asker]
        self._name_what_was_seen(~own_blanks)
        for move in self.clues.moves:
            self._add(move)
            self._name_what_was_seen(~own_blanks)
            if self._choices:
                self._name_what_came_to_light(self._choices)
        for seat, hand in self.clues.hands.items():
            if seat not in self.dealt:
                self._fill_hand(seat, hand)
        self._require_all_that_was_seen()
        self.clues.hand_over(snapshot(self.trail.game))

    def deals(self) -> Iterator[Deal]:
        return Completer(self.clues, self.draft, self._asker).deals()

    def turns_on_unseen_cards(self) -> bool:
        """Whether, with cards in place of the blanks, the moves so far can show the asker more than they did."""
        return Completer(self.clues, self.draft, self.clues.asker).may_show_more()

    @property
    def left_unseen(self) -> list[Cards]:
        """The cards of `seen` that no move so far has shown."""
        return [copies for copies in self._to_be_seen if not copies & self.trail.seen]

    @property
    def _asker(self) -> Seat | None:
        """Where the position does not say, it is the seat to move, if its hand is given."""
        turn = self.trail.game.turn
        return turn if self.clues.asker is None and turn in self.clues.hands else self.clues.asker

    def _follow(self, draft: Draft, asker: Seat | None) -> Trail:
        return Trail(Referee(snapshot(self.clues.start)), draft.deal, asker, veils=draft.veils)

    def _adopt(self, draft: Draft) -> Trail:
        """Makes this the draft, unless its trail meets an objection."""
        trail = self._follow(draft, self.clues.asker)
        if trail.objection is None:
            self.draft, self.trail = draft, trail
        return trail

    # Finding a place for a card.

    def _placings(self, card: Cards, blanks: Cards) -> Iterator[Draft]:
        """With one of some blanks as this card. The oldest come first, since they could be the fewest other cards."""
        blanks &= self.draft.blanks_for(card)
        in_hands = [blank for blank in self.trail.barred if blank & blanks]
        candidates = [*in_hands, *each(blanks & ~sum(in_hands))]
        for blank in sorted(candidates, key=lambda blank: bool(self.trail.surely_barred.get(blank, 0) & card)):
            yield self.draft.naming(blank, card)

    def _placings_anywhere(self, card: Cards, move: Move) -> Iterator[Draft]:
        """First where a move is likely to take it from, and then once in each other place."""
        game = self.trail.game
        likely = game.hands[move.seat]
        if decision_named(self.kind, move.decision).chance and move.decision == game.decision and not game.over:
            likely = self.trail.referee.legal()
        yield from self._placings(card, likely)
        for held in hidden_holdings(game):
            if placing := next(self._placings(card, held & ~likely), None):
                yield placing

    def _other_guesses(self, card: Cards) -> Iterator[Draft]:
        """A card that has a place may yet have left it, by a move that was not seen."""
        for index in reversed(self.draft.guesses):
            yield self.draft.guessing_again(index, card)

    def _keeping_a_blank(self, card: Cards, seat: Seat) -> Iterator[Draft]:
        """A seat that was guessed to part with a blank may have kept it, as this card, and given up a known one."""
        known = 0 if seat in self.clues.hands else self.trail.game.hands[seat] & ~BLANKS
        for index in reversed(self.draft.guesses):
            blank = self.draft.deal.moves[index].bit & self.draft.blanks_for(card)
            for other in each(known if blank else 0):
                yield self.draft.guessing_again(index, other).naming(blank, card)

    def _guess_again(self, card: Cards, wanted: Callable[[Trail], bool]) -> bool:
        """Adopts another guess at an unseen move of a card, if one leads to what is wanted."""
        for draft in self._other_guesses(card):
            trail = self._follow(draft, self.clues.asker)
            if trail.objection is None and wanted(trail):
                self.draft, self.trail = draft, trail
                return True
        return False

    # The moves.

    def _readings_of_unseen(self, move: Move) -> Iterator[Draft]:
        game = self.trail.game
        legal = 0 if game.over else self.trail.referee.legal()
        known = max((held & legal for held in hidden_holdings(game)), key=int.bit_count)
        if not legal & BLANKS and known.bit_count() > 1:
            yield self.draft.veiling(known).then_guessing(replace(move, bit=self.draft.next_blank))
        yield self.draft.then_guessing(replace(move, bit=lowest(legal & BLANKS) or lowest(legal) or FIRST_BLANK))

    def _readings_of_card(self, move: Move) -> Iterator[Draft]:
        unplaced = lowest(move.bit & self.draft.unplaced)
        placed = list(each(move.bit & ~self.draft.unplaced))
        for copy in placed:
            if not copy & self.trail.game.played:
                yield self.draft.then(replace(move, bit=copy))
        if unplaced:
            for draft in self._placings_anywhere(unplaced, move):
                yield draft.then(replace(move, bit=unplaced))
        yield self.draft.then(replace(move, bit=lowest(move.bit)))
        for draft in self._keeping_a_blank(unplaced, move.seat):
            yield draft.then(replace(move, bit=unplaced))
        for copy in placed:
            for draft in self._other_guesses(copy):
                yield draft.then(replace(move, bit=copy))

    def _readings(self, move: Move) -> Iterable[Draft]:
        """The ways in which the history might go on with this move, the likeliest first."""
        if move.bit == UNSEEN:
            return self._readings_of_unseen(move)
        if decision_named(self.kind, move.decision).words or not move.bit & self.clues.start.cards:
            return [self.draft.then(move)]
        return self._readings_of_card(move)

    def _go_on(self, draft: Draft) -> RuleBrokenError | None:
        """Adopts a draft that has one more move, or gives the objection. Only a changed past is replayed."""
        *past, move = draft.deal.moves
        if (replace(draft.deal, moves=past), draft.veils) == (self.draft.deal, self.draft.veils):
            objection = self.trail.objection_to(move)
            if objection is None:
                self.draft = draft
                self.trail.advance(move)
            return objection
        trail = self._adopt(draft)
        if trail.objection is None or trail.referee.made == len(past):
            return trail.objection
        text = move_text(self.kind, move.decision, move.bit)
        return RuleBrokenError(f"move {len(past) + 1}, {text} by seat {move.seat}, contradicts {self._clash(trail)}")

    def _clash(self, trail: Trail) -> str:
        """The earlier move at which a trail has stopped, and why."""
        made, game = trail.referee.made, trail.game
        earlier = self.clues.moves[made]
        could_play = not game.over and (game.turn, game.decision) == (earlier.seat, "play")
        if could_play and decision_named(self.kind, earlier.decision).chance:
            return f"move {made + 1}: seat {earlier.seat} had to `{earlier.decision}` there, so it held no such card"
        return str(trail.objection)

    def _add(self, move: Move) -> None:
        """Raises the objection to the likeliest reading, if none holds."""
        objections = []
        for draft in self._readings(move):
            objection = self._go_on(draft)
            if objection is None:
                return
            objections.append(objection)
        raise objections[0]

    # The cards that the position gives outside its moves.

    def _place(self, copies: Cards, blanks: Cards, failure: str) -> None:
        """Makes one of some blanks a copy of a card."""
        reasons = []
        for draft in self._placings(lowest(copies & self.draft.unplaced), blanks):
            objection = self._adopt(draft).objection
            if objection is None:
                return
            reasons.append(f", given {objection}")
        raise RuleBrokenError(failure + "".join(reasons[:1]))

    def _name_what_was_seen(self, blanks: Cards) -> None:
        """Gives the next cards of `seen` to those of some blanks that the asker has just seen."""
        while self._to_be_seen and (unnamed := self.trail.seen & blanks & BLANKS):
            self._see(self._to_be_seen.pop(0), unnamed)

    def _name_what_came_to_light(self, choices: Choices) -> None:
        asker = self.clues.asker
        hand_now = 0 if asker is None or asker in self.dealt else self.clues.hands.get(asker, 0)
        nothing = Sighting(self.draft, self.trail)
        offered = sightings(self.clues, nothing, self._to_be_seen, hand_now, newest_first=choices.newest_first)
        sighting = choices.pick(offered)
        self.draft, self.trail = sighting.draft, sighting.trail
        del self._to_be_seen[: sighting.listed]

    def _see(self, copies: Cards, unnamed: Cards) -> None:
        """A card that the asker already knew needs no blank, so `seen` may have it or not."""

        def names_a_blank(trail: Trail) -> bool:
            return (trail.seen & BLANKS).bit_count() < (self.trail.seen & BLANKS).bit_count()

        sighting = self.trail.first_sighting(unnamed)
        placed = not copies & self.draft.unplaced
        if placed and (copies & sighting or self._guess_again(lowest(copies), names_a_blank)):
            return
        if copies & self.trail.seen & (copies if placed else self.draft.unplaced):
            return
        failure = f"seat {self.clues.asker} cannot have seen {self.clues.name(copies)} where `seen` has it"
        self._place(copies, sighting & unnamed, failure)

    def _fill_hand(self, seat: Seat, hand: Cards) -> None:
        """Makes a seat's hand now the given one."""
        pack, size = pack_of(self.kind), self.trail.game.hands[seat].bit_count()
        if hand.bit_count() != size:
            raise InputError(
                f"the hand of seat {seat} has {hand.bit_count()} cards; "
                f"it is dealt {self.clues.sizes[seat]}, and holds {size} after these moves."
            )
        for name in pack.names(hand):
            copies = pack.read(name)
            if (self.trail.game.hands[seat] & copies).bit_count() < (hand & copies).bit_count():
                self._put_in_hand(seat, copies)

    def _put_in_hand(self, seat: Seat, copies: Cards) -> None:
        held = self.trail.game.hands[seat]
        wanted = held & ~BLANKS | lowest(copies & ~held)
        if not copies & self.draft.unplaced and self._guess_again(
            wanted & ~held, lambda trail: trail.game.hands[seat] & ~BLANKS == wanted
        ):
            return
        self._place(copies, held, f"seat {seat} cannot hold {self.clues.name(copies)} after these moves")

    def _require_all_that_was_seen(self) -> None:
        asker = self._asker
        seen = self._follow(self.draft, asker).seen
        for copies in self._to_be_seen:
            if not copies & seen:
                raise SightingError(f"`seen` has {self.clues.name(copies)}, but no move lets seat {asker} see it.")
        for number, move in enumerate(self.draft.deal.moves, 1):
            if move.bit & seen & BLANKS:
                raise SightingError(
                    f"seat {asker} saw the card of move {number}, so name it in place of `?`, or in `seen`."
                )
        if seen & BLANKS:
            raise SightingError(f"seat {asker} has seen cards that no move names. List them in `seen`, in order.")
