import simcards.plugin as sc
from simcards.rulebook.mismatch import Mismatch, matchings


@sc.narrator(Mismatch, shows=())
class MismatchNarrator(sc.TrickNarrator[Mismatch]):
    def _matchings(self) -> list[str]:
        suit_pairs, suit_set, rank_pairs, rank_set, run = matchings(self.game.trick)
        found = ["two of a suit"] * suit_pairs + ["two of a rank"] * rank_pairs
        if suit_set:
            found.append(f"{suit_set} of a suit")
        if rank_set:
            found.append(f"{rank_set} of a rank")
        if run:
            found += [f"a run of {run}"] * self.game.runs_in(rank_pairs)
        return found

    def trick(self) -> str:
        found = self._matchings()
        reason = f"matched last ({', '.join(found)})" if found else "is highest, with no matching"
        return f"{sc.card_name(self.game.top)} {reason}; penalty {self.game.penalty()}"

    def score(self, seat: sc.Seat) -> str:
        return f"the penalties of its tricks ({self.game.tricks[seat]})"
