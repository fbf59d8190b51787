import simcards.plugin as sc
from simcards.rulebook.spades import Spades


@sc.narrator(Spades, shows=())
class SpadesNarrator(sc.TrickNarrator[Spades]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        if self.game.decision == "bid":
            return "two partners' bids may total at most 13"
        if self.game.laid == 0:
            return "a spade may not be led until one has been played, unless the leader holds nothing else"
        return super().objection(move, hand)

    def score(self, seat: sc.Seat) -> str:
        game, partner = self.game, self.game.partner(seat)
        told = f"the side bid {game.contract(seat)} and took {game.tricks[seat] + game.tricks[partner]}"
        for bidder in sorted((seat, partner)):
            if game.bid[bidder] == 0:
                told += f"; the nil of seat {bidder} {'is made' if game.no_trick[bidder] else 'fails'}"
        return told
