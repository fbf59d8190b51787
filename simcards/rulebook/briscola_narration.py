import simcards.plugin as sc
from simcards.rulebook.briscola import WORTH, Briscola


@sc.narrator(Briscola, shows=("trumps",))
class BriscolaNarrator(sc.TrickNarrator[Briscola]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        return "that card is not in the stock, whose last card is the one turned up"

    def trick(self) -> str:
        worth = WORTH.total(self.game.trick)
        return f"{super().trick()}; worth {worth}" if worth else super().trick()

    def score(self, seat: sc.Seat) -> str:
        return "the worth of its cards" if self.game.players == 2 else "the worth of its side's cards"
