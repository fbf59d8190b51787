"""Rebuilds a position from one seat's hand and the moves so far, by finding a deal in which they are all legal."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from simcards.engine.job import MAX_DEALS
from simcards.formats import records
from simcards.formats.tracing import BLANKS, FIRST_BLANK, Tracer
from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.model.decisions import STOP
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of
from simcards.run.consultant import Consultant, World
from simcards.run.movement import movement
from simcards.run.referee import UNSEEN, Deal, Move, Referee, RuleBrokenError, move_text, snapshot
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

ATTEMPTS = 300
NO_ROOM = "the other players cannot hold the unseen cards, given what their moves have shown"


def _resume_match(game: Game, record: records.Record, written: records.Written) -> None:
    game.dealer = written.dealer or 0
    game.deals = whole_number("`deals_played`", record.get("deals_played", game.dealer), 0, MAX_DEALS)
    game.totals = records.numbers_in(record, "totals", game.players) or game.totals
    records.restore_match_fields(game, record)
    still_open = None if record.get("open") is None else list(map(str, records.as_list("open", record["open"])))
    game.resume_match(still_open, [move_text(type(game), move.decision, move.bit) for move in written.moves])
    if game.match_over():
        raise InputError(f"with totals {game.totals} after {game.deals} deals, the match is already over.")


def replay_in(world: World, referee: Referee, deal: Deal, plays: list[Cards]) -> Referee:
    """Plays a deal's moves from the start, with the hands that lead to `world` when cards only ever leave them."""
    pack = referee.game.cards
    hands = [hand | played & pack for hand, played in zip(world.hands, plays, strict=True)]
    referee.start(replace(deal, hands=hands, undealt=pack & ~sum(hands)))
    for move in deal.moves:
        referee.play(move)
    return referee


class History:
    """A deal's record that stops where a seat must move."""

    def __init__(self, game: Game, record: records.Record, seat: object) -> None:
        written = records.written_deal(game, record, allow_unseen=True)
        if game.in_match:
            _resume_match(game, record, written)
        self.start, self.dealer, self.moves = game, written.dealer or 0, written.moves
        self.given = {seat: hand for seat, hand in enumerate(written.hands) if hand}
        if not self.given:
            raise InputError("`hands` must give the hand of the seat that asks.")
        self.sizes = Referee(game).hand_sizes(self.dealer)
        sealed = [move for move in self.moves if decision_named(type(game), move.decision).sealed]
        if len(sealed) == len(self.moves) < game.players:  # bids that are not yet shown tell nobody anything
            self.moves = []
        self.asker = None if seat is None else whole_number("`seat`", seat, 0, game.players - 1)
        if self.asker is None and len(self.given) == 1:
            (self.asker,) = self.given
        if self.asker is None and 0 < len(sealed) < game.players:
            self.asker = game.left(sealed[-1].seat)

    @property
    def hides_nothing(self) -> bool:
        return len(self.given) == self.start.players and all(move.bit != UNSEEN for move in self.moves)

    def _card_moves(self) -> Iterator[tuple[Move, bool]]:
        """The moves that name a card, each with whether chance made it."""
        for move in self.moves:
            kind = decision_named(type(self.start), move.decision)
            if not kind.words and move.bit not in (STOP, UNSEEN):
                yield move, kind.chance

    def _to_asker(self, game: Game) -> None:
        """Where all decide at once, anyone may ask first."""
        if game.over:
            raise InputError("the deal is over, so there is no move to advise on. `check` scores a finished deal.")
        if self.asker is not None and decision_named(type(game), game.decision).sealed:
            game.turn = self.asker
        if self.asker not in (None, game.turn):
            raise RuleBrokenError(f"it is the turn of seat {game.turn}, not of seat {self.asker}")
        if game.turn not in self.given:
            raise InputError(f"it is the turn of seat {game.turn}, whose hand is not given.")

    # Where cards only ever go from a hand, or from the undealt cards, onto the table.

    def _played_cards(self) -> tuple[list[Cards], Cards]:
        """Those that each seat has played, and those that chance has turned up."""
        plays, turned = [0] * self.start.players, 0
        for move, by_chance in self._card_moves():
            if by_chance:
                turned |= move.bit
            elif move.decision == "play":
                if move.bit & (sum(plays) | ~self.start.cards):
                    raise RuleBrokenError(f"{self._name(move.bit)} is played twice, or is not in the pack")
                plays[move.seat] |= move.bit
        return plays, turned

    def _name(self, cards: Cards) -> str:
        return pack_of(type(self.start)).name(lowest(cards))

    def _known_hands(self, plays: list[Cards]) -> list[Cards]:
        """All that is known to have been dealt to each seat. A hand may be given as dealt, or as it is now."""
        hands = list(plays)
        for seat, hand in self.given.items():
            dealt = hand if hand.bit_count() >= self.sizes[seat] else hand | plays[seat]
            hands[seat] = records.whole_hand(seat, dealt, self.sizes[seat])
        for seat, played in enumerate(plays):
            if played.bit_count() > self.sizes[seat]:
                raise RuleBrokenError(f"seat {seat} plays more cards than a hand holds")
            if played & ~hands[seat]:
                raise RuleBrokenError(f"seat {seat} plays {self._name(played & ~hands[seat])}, but does not hold it")
            for owner in self.given:
                if owner != seat and (clash := played & hands[owner]):
                    raise RuleBrokenError(f"seat {seat} plays {self._name(clash)}, but seat {owner} holds it")
        return hands

    def _outline(self, hands: list[Cards], turned: Cards) -> Referee:
        """Plays the moves with each hand holding only its known cards, which collects all that they reveal. The hands
        are then filled up with any cards, to be dealt again by the sampler."""
        referee, hidden = Referee(snapshot(self.start)), self.start.cards & ~sum(hands) & ~turned
        game, missing = referee.game, [size - hand.bit_count() for size, hand in zip(self.sizes, hands, strict=True)]
        referee.start(Deal(self.dealer, hands, turned))
        for move, following in zip_longest(self.moves, self.moves[1:]):
            if objection := referee.objection(move):
                raise referee.complaint(move, objection)
            for seat in game.seats:
                if missing[seat]:  # so that the hand does not look empty
                    game.hands[seat] |= FIRST_BLANK
                if missing[seat] and following == Move(seat, "play", STOP):  # it had some card to go on with
                    game.hands[seat] |= hidden & ~game.lacks[seat]
            referee.force(move)
            game.hands = [hand & hands[seat] for seat, hand in enumerate(game.hands)]
        self._to_asker(game)
        spare = each(hidden)
        for seat in game.seats:
            game.hands[seat] |= sum(next(spare) for _ in range(missing[seat]))
            if seat in self.given:
                game.lacks[seat] |= game.cards & ~hands[seat]
        game.undealt |= sum(spare)
        return referee

    def _sampled_deals(self, consultant: Consultant) -> Iterator[Deal]:
        plays, turned = self._played_cards()
        outline = self._outline(self._known_hands(plays), turned)
        for attempt in range(ATTEMPTS):
            world = consultant.world(outline, attempt)
            if world is None:
                return
            hands = [hand | played for hand, played in zip(world.hands, plays, strict=True)]
            yield Deal(self.dealer, hands, self.start.cards & ~sum(hands), self.moves)

    # Where they also move out of sight.

    def _as_dealt(self, seat: int, hand: Cards) -> Cards:
        """A hand may be given as dealt, or as it is now. A card that it gained is first named by someone else."""
        had = gained = 0
        for move, by_chance in self._card_moves():
            if move.seat == seat and not by_chance:
                had |= move.bit & ~gained
            else:
                gained |= move.bit & ~had
        undone = (hand | had) & ~gained
        could_be_undone = not pack_of(type(self.start)).has_copies and undone.bit_count() == self.sizes[seat]
        return records.whole_hand(seat, undone if could_be_undone else hand, self.sizes[seat])

    def _traced_deals(self) -> Iterator[Deal]:
        hands = {seat: self._as_dealt(seat, hand) for seat, hand in self.given.items()}
        tracer = Tracer(self.start, self.dealer, hands, self.asker)
        for move in self.moves:
            tracer.add(move)
        for number, move in enumerate(tracer.deal.moves, 1):
            if move.bit & tracer.trail.seen & BLANKS:
                raise InputError(f"seat {self.asker} saw the card of move {number}, so name it in place of `?`.")
        if tracer.trail.seen & BLANKS:
            raise InputError(f"seat {self.asker} has seen cards that no move names, so `hands` must give every hand.")
        for attempt in range(ATTEMPTS):
            deal = tracer.completed(attempt)
            if deal is None:
                return
            yield deal

    def _first_that_fits(self, deals: Iterator[Deal], face_down: int) -> Referee:
        failure = RuleBrokenError(NO_ROOM)
        for deal in deals:
            referee = Referee(snapshot(self.start), face_down)
            try:
                referee.start(deal)
                for move in deal.moves:
                    referee.play(move)
                self._to_asker(referee.game)
                if not referee.legal():
                    raise RuleBrokenError(f"seat {referee.game.turn} cannot be the one to move")
            except RuleBrokenError as error:
                failure = error
            else:
                return referee
        raise failure

    def position(self, consultant: Consultant) -> Referee:
        """The game at the asker's turn, in some world that fits. An honest bot's answer is the same in all of them."""
        moving = movement(consultant.setup)
        any_unseen = any(move.bit == UNSEEN for move in self.moves)
        traced = moving.out_of_sight or any_unseen or pack_of(type(self.start)).has_copies
        try:
            deals = self._traced_deals() if traced else self._sampled_deals(consultant)
            return self._first_that_fits(deals, moving.face_down)
        except RuleBrokenError as error:
            raise InputError(f"no deal fits this history: {error}.") from None
