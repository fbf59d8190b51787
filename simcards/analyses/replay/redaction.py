"""Redacts what a narrator, who sees every card, tells to one seat.

A clause is kept only if the narrator also gives it when the cards that the seat has not seen are shuffled about, and
the secret fields are made up.
"""

import contextlib
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from simcards.catalog.referee import UNSEEN, Move, field_values, snapshot
from simcards.engine.secrecy import secret_fields, secrets_in_play
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.narration import Narrator, cards_moved, narrator_of
from simcards.model.places import EVENT_SLOTS, SEEN_BY, cards_among, hidden_places, known_to
from simcards.model.roles import pack_of
from simcards.records.blanks import change_hidden

DISGUISES = 10  # a clause that tells a secret of two even values holds in all of them once in a thousand times
CLAUSE_END = "; "

Disguise = dict[Cards, Cards]  # for each unseen card, the one that takes its place


class Unredacted:
    """A view that shows everything, as a replay does."""

    def move(self, made: int, move: Move) -> Move:
        """Returns a move as it is to be shown. `made` moves came before it."""
        return move

    def heading(self, game: Game) -> str:
        return narrator_of(game).heading()

    def outcome(self, made: int, move: Move, before: Game, after: Game) -> str | None:
        return narrator_of(after).outcome(move.bit, snapshot(before))

    def cards_moved(self, before: Game, after: Game, card_events: list[int], named: Cards) -> Iterator[str]:
        """Yields a phrase for each card event that the cards `named` by moves do not tell of."""
        return cards_moved(after, card_events, named)


def _disguises(unseen: Cards) -> Iterator[Disguise]:
    """Yields permutations of the unseen cards, none of which leaves a card in its place."""
    cards = list(each(unseen))
    for seed in range(DISGUISES):
        random.Random(seed).shuffle(cards)
        yield dict(zip(cards, cards[1:] + cards[:1], strict=True))


def without_secrets(game: Game) -> Game:
    """Returns a copy of the game in which every secret field is empty, besides the places that hold cards."""
    twin = snapshot(game)
    for name in secret_fields(type(game)):
        setattr(twin, name, layout(type(game)).fields[name].blank(game.players))
    return twin


def _disguised(game: Game, number: int, disguise: Disguise) -> Game:
    """Shuffles the unseen cards, and makes the secrets up. With only empty ones, a secret of 0 would be told."""
    twin, generator = without_secrets(game), random.Random(number)
    change_hidden(twin, lambda held: sum(disguise.get(card, card) for card in each(held)))
    for name in secrets_in_play(type(game)) if number else ():
        made_up = [generator.choice(game.seats) for _ in field_values(game)[name]]
        setattr(twin, name, made_up if layout(type(game)).fields[name].size else made_up[0])
    return twin


def _holding_in_all(told: str, unseen: Cards, retell: Callable[[int, Disguise], str | None]) -> str:
    """Returns those of a narrator's clauses that it also gives under every disguise."""
    clauses = told.split(CLAUSE_END)
    for number, disguise in enumerate(_disguises(unseen)):
        retold = None
        with contextlib.suppress(Exception):  # a narrator need not make sense of a disguised game
            retold = retell(number, disguise)
        clauses = [clause for clause in clauses if clause in (retold or "").split(CLAUSE_END)]
    return CLAUSE_END.join(clauses)


class Redacted(Unredacted):
    """A view that shows only what one seat knows. `seen` says for each move whether the seat knows what it was."""

    def __init__(self, seat: Seat, seen: Sequence[bool] = ()) -> None:
        self.seat, self._seen = seat, seen

    def _unseen(self, *games: Game) -> Cards:
        hidden = known = 0
        for game in games:
            hidden |= cards_among(game, hidden_places(type(game)))
            known |= known_to(game, self.seat)
        return hidden & ~known

    def vetted(self, game: Game, tell: Callable[[Game], str]) -> str:
        """Returns what `tell` says of the game, less any clause that rests on a secret."""
        return _holding_in_all(tell(game), self._unseen(game), lambda *disguise: tell(_disguised(game, *disguise)))

    def move(self, made: int, move: Move) -> Move:
        return move if self._seen[made] else replace(move, bit=UNSEEN, choices=0)

    def heading(self, game: Game) -> str:
        return self.vetted(game, super().heading) or game.decision

    def objection(self, game: Game, move: Moves) -> str:
        """Returns the rule that forbids a move of the seat's."""
        told = self.vetted(game, lambda game: narrator_of(game).objection(move, game.hands[self.seat]))
        return told or Narrator(game).objection(move, game.hands[self.seat])

    def outcome(self, made: int, move: Move, before: Game, after: Game) -> str | None:
        told, words = super().outcome(made, move, before, after), move.kind(type(after)).words
        if not told or after.over:
            return told

        def retell(number: int, disguise: Disguise) -> str | None:
            other = disguise.get(move.bit, move.bit)
            if words:
                other = move.bit if self._seen[made] else 1 << number % len(words)
            return narrator_of(_disguised(after, number, disguise)).outcome(other, _disguised(before, number, disguise))

        shown = move.bit if self._seen[made] and not words else 0
        return _holding_in_all(told, self._unseen(before, after) & ~shown, retell)

    def cards_moved(self, before: Game, after: Game, card_events: list[int], named: Cards) -> Iterator[str]:
        """Tells of the cards that the seat saw move, or else of those that came to its hand."""
        events = (card_events[start : start + EVENT_SLOTS] for start in range(0, len(card_events), EVENT_SLOTS))
        witnessed = [slot for event in events if event[1] >> SEEN_BY + self.seat & 1 for slot in event]
        phrases = list(cards_moved(after, witnessed, named))
        gained = after.hands[self.seat] & ~before.hands[self.seat] & ~named
        if gained and any(before.hands) and not phrases:
            phrases.append(f"{' '.join(pack_of(type(after)).names(gained))} to seat {self.seat}")
        return iter(phrases)
