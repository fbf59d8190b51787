"""A deal that is being worked out from a position, and the changes that can be tried on it."""

from dataclasses import dataclass, replace
from typing import Self

from simcards.catalog.referee import Deal, Move
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.game import Game
from simcards.records.solver.blanks import BLANKS, FIRST_BLANK, Veil, match_cards, substitute
from simcards.records.solver.clues import Clues


@dataclass(frozen=True)
class Draft:
    start: Game
    deal: Deal
    next_blank: Cards  # the lowest that has not been used
    veils: tuple[Veil, ...] = ()
    guesses: tuple[int, ...] = ()  # the indices of the moves that the position gives as `?`

    @classmethod
    def before_any_move(cls, clues: Clues, dealt: dict[int, Cards]) -> Self:
        """With these hands, and blanks for all other cards."""
        size = clues.start.cards.bit_count()
        blanks = (FIRST_BLANK << number for number in range(size))
        hands = [dealt.get(seat) or sum(next(blanks) for _ in range(room)) for seat, room in enumerate(clues.sizes)]
        undealt = sum(next(blanks) for _ in range(size - sum(clues.sizes)))
        return cls(clues.start, Deal(clues.dealer, hands, undealt), FIRST_BLANK << size)

    @property
    def _shares(self) -> list[Veil]:
        """Each set of blanks, with the cards that they stand for between them."""
        dealt = sum(self.deal.hands) | self.deal.undealt
        return [Veil(0, self.start.cards & ~dealt, dealt & BLANKS), *self.veils]

    @property
    def unplaced(self) -> Cards:
        """The cards that some blank stands for."""
        return sum(share.cards for share in self._shares)

    def blanks_for(self, card: Cards) -> Cards:
        """The blanks that could be this card."""
        return sum(share.blanks for share in self._shares if share.cards & card)

    def then(self, move: Move) -> Self:
        return replace(self, deal=replace(self.deal, moves=[*self.deal.moves, move]))

    def then_guessing(self, move: Move) -> Self:
        return replace(self.then(move), guesses=(*self.guesses, len(self.deal.moves)))

    def veiling(self, cards: Cards) -> Self:
        """From here on, these cards are blanks again."""
        next_blank = self.next_blank << cards.bit_count()
        veil = Veil(len(self.deal.moves), cards, next_blank - self.next_blank)
        return replace(self, veils=(*self.veils, veil), next_blank=next_blank)

    def naming(self, blank: Cards, card: Cards) -> Self:
        veils = tuple(Veil(veil.made, veil.cards & ~card, veil.blanks & ~blank) for veil in self.veils)
        return replace(self, deal=substitute(type(self.start), self.deal, {blank: card}), veils=veils)

    def guessing_again(self, index: int, card: Cards) -> Self:
        """Guesses `card` for one move. The later guesses swap it with the card that was guessed there before."""
        other, moves = self.deal.moves[index].bit, list(self.deal.moves)
        for later in self.guesses[self.guesses.index(index) :]:
            swapped = {card: other, other: card}.get(moves[later].bit, moves[later].bit)
            moves[later] = replace(moves[later], bit=swapped)
        return replace(self, deal=replace(self.deal, moves=moves))

    def completed(self, barred: dict[Cards, Cards], luck: int) -> Deal | None:
        """With a card for every blank; None if the cards cannot be shared out."""
        others = {blank: ~share.cards for share in self._shares for blank in each(share.blanks)}
        all_barred = {blank: cards | barred.get(blank, 0) for blank, cards in others.items()}
        cards = match_cards(sum(others), self.unplaced, all_barred, luck)
        return None if cards is None else substitute(type(self.start), self.deal, cards)
