import simcards.plugin as sc
from simcards.rulebook.hearts import Hearts


@sc.narrator(Hearts, shows=())
class HeartsNarrator(sc.TrickNarrator[Hearts]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        if self.game.choosing_what_to_pass:
            return "a player may pass only cards that were dealt to them"
        if not self.game.played:
            return "the first trick must be led with 2C"
        if self.game.laid == 0:
            return "a heart may not be led until a heart or QS has been played, unless the leader holds only hearts"
        if hand & self.game.led:
            return super().objection(move, hand)
        return "on the first trick a heart or QS may be played only by a player who holds nothing else"

    def trick(self) -> str:
        cost = self.game.penalty(self.game.trick)
        return f"{super().trick()}; penalty {cost}" if cost else super().trick()

    def score(self, seat: sc.Seat) -> str:
        points = self.game.points[seat]
        if self.game.moon:
            return "took all 26 and shot the moon" if points else "another player shot the moon"
        return f"points taken {points}"
