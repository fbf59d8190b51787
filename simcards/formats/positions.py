"""Rebuilds a position from one seat's hand and the moves so far, by finding a deal in which they are all legal."""

from dataclasses import replace

from simcards.formats import records
from simcards.model.bits import each
from simcards.model.cards import CARD_NAMES, Cards
from simcards.model.decisions import STOP
from simcards.model.game import Game
from simcards.run.consultant import Consultant, World
from simcards.run.referee import Deal, Move, Referee, RuleBrokenError, decision_named, move_text, snapshot
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

UNKNOWN_CARD = 1 << 13  # keeps a hand from looking empty while some of its cards are not known
ATTEMPTS = 300


def _no_fit(why: object) -> InputError:
    return InputError(f"no deal fits this history: {why}.")


def _resume_match(game: Game, record: records.Record, written: records.Written) -> None:
    game.dealer = written.dealer or 0
    game.deals = whole_number("`deals_played`", record.get("deals_played", game.dealer), 0, 100_000)
    game.totals = records.numbers_in(record, "totals", game.players) or game.totals
    left = None if record.get("open") is None else [str(word) for word in records.as_list("open", record["open"])]
    game.resume_match(left, [move_text(type(game), move.decision, move.bit) for move in written.moves])
    if game.match_over():
        raise InputError(f"with totals {game.totals} after {game.deals} deals, the match is already over.")


class History:
    def __init__(self, game: Game, record: records.Record, seat: object) -> None:
        written = records.written_deal(game, record)
        if game.in_match:
            _resume_match(game, record, written)
        self.start, self.dealer, self.moves = game, written.dealer or 0, list(written.moves)
        sealed = [move for move in self.moves if decision_named(type(game), move.decision).sealed]
        if len(sealed) == len(self.moves) < game.players:  # bids that are not yet shown tell nobody anything
            self.moves = []
        self.plays, self.turned = [0] * game.players, 0
        for move in self.moves:
            if move.bit in CARD_NAMES and decision_named(type(game), move.decision).chance:
                self.turned |= move.bit
            elif move.bit in CARD_NAMES and move.decision == "play":
                if move.bit & (sum(self.plays) | ~game.cards):
                    raise _no_fit(f"{CARD_NAMES[move.bit]} is played twice, or is not in the pack")
                self.plays[move.seat] |= move.bit
        self.known = {seat: self._whole_hand(seat, hand) for seat, hand in enumerate(written.hands) if hand}
        self.hands = [self.known.get(seat, self.plays[seat]) for seat in game.seats]
        self._check_owners()
        self.asker = None if seat is None else whole_number("`seat`", seat, 0, game.players - 1)
        if self.asker is None and len(self.known) == 1:
            (self.asker,) = self.known
        if self.asker is None and 0 < len(sealed) < game.players:
            self.asker = game.left(sealed[-1].seat)

    def _whole_hand(self, seat: int, hand: Cards) -> Cards:
        """A hand may be given as dealt, or as it is now."""
        whole = hand if hand.bit_count() >= self.start.cards_each else hand | self.plays[seat]
        return records.whole_hand(self.start, seat, whole)

    def _check_owners(self) -> None:
        if not self.known:
            raise InputError("`hands` must give the hand of the seat that asks.")
        for seat, played in enumerate(self.plays):
            if played.bit_count() > self.start.cards_each:
                raise _no_fit(f"seat {seat} plays more cards than a hand holds")
            for owner, hand in self.known.items():
                if clash := played & hand if owner != seat else played & ~hand:
                    name = CARD_NAMES[next(each(clash))]
                    raise _no_fit(
                        f"seat {seat} plays {name}, but "
                        + (f"seat {owner} holds it" if owner != seat else "does not hold it")
                    )

    def _to_asker(self, game: Game) -> None:
        """Where all decide at once, anyone may ask first."""
        if self.asker is not None and not game.over and decision_named(type(game), game.decision).sealed:
            game.turn = self.asker
        if game.over:
            raise InputError("the deal is over, so there is no move to advise on. `check` scores a finished deal.")
        if self.asker not in (None, game.turn):
            raise RuleBrokenError(f"it is the turn of seat {game.turn}, not of seat {self.asker}")

    def _outline(self) -> Referee:
        """Plays the moves with each hand holding only its known cards, which collects all that they reveal."""
        referee, hidden = Referee(snapshot(self.start)), self.start.cards & ~sum(self.hands) & ~self.turned
        game = referee.game
        referee.start(Deal(self.dealer, self.hands, self.turned))
        unsure = [seat for seat in game.seats if self.hands[seat].bit_count() < game.cards_each]
        following: list[Move | None] = [*self.moves[1:], None]
        for move, after in zip(self.moves, following, strict=False):
            if objection := referee.objection(move):
                raise referee.complaint(move, objection)
            for seat in unsure:  # who says stop next must have had some card to go on with
                stops = after and after.seat == seat and after.decision == "play" and after.bit == STOP
                game.hands[seat] |= UNKNOWN_CARD | (hidden & ~game.lacks[seat] if stops else 0)
            referee.force(move)
            game.hands = [hand & self.hands[seat] for seat, hand in enumerate(game.hands)]
        self._to_asker(game)
        if game.turn not in self.known:
            raise InputError(f"it is the turn of seat {game.turn}, whose hand is not given.")
        spare = each(hidden)
        for seat in game.seats:
            game.hands[seat] |= sum(next(spare) for _ in range(game.cards_each - self.hands[seat].bit_count()))
            game.lacks[seat] |= game.cards & ~self.known[seat] if seat in self.known else 0
        game.undealt |= sum(spare)
        return referee

    def position(self, consultant: Consultant) -> Referee:
        """The game at the asker's turn, in some world that fits. An honest bot's answer is the same in all of them."""
        try:
            outline = self._outline()
        except RuleBrokenError as error:
            raise _no_fit(error) from None
        why: object = "the other players cannot hold the unseen cards, given what their moves have shown"
        for attempt in range(ATTEMPTS):
            world = consultant.world(outline, attempt)
            if world is None:
                break
            try:
                referee = replay_in(world, snapshot(self.start), Deal(self.dealer, [], 0, self.moves), self.plays)
                self._to_asker(referee.game)
                if not referee.legal():
                    raise RuleBrokenError(f"seat {referee.game.turn} cannot be the one to move")
                return referee
            except RuleBrokenError as error:
                why = error
        raise _no_fit(why)


def replay_in(world: World, game: Game, deal: Deal, plays: list[Cards]) -> Referee:
    """Plays a deal's moves from the start, with the hands that lead to `world`."""
    hands = [hand | played & game.cards for hand, played in zip(world.hands, plays, strict=True)]
    referee = Referee(game)
    referee.start(replace(deal, hands=hands, undealt=game.cards & ~sum(hands)))
    for move in deal.moves:
        referee.play(move)
    return referee
