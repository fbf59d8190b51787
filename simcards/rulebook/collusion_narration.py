import simcards.plugin as sc
from simcards.rulebook.collusion import PATTERNS, Collusion


@sc.narrator(Collusion, shows=())
class CollusionNarrator(sc.TrickNarrator[Collusion]):
    def score(self, seat: sc.Seat) -> str:
        pattern, earners, bonus = self.game.bonus_for(self.game.tricks)
        tricks = f"tricks {self.game.tricks[seat]}"
        return f"{tricks} + bonus {bonus} ({PATTERNS[pattern]})" if earners >> seat & 1 else tricks
