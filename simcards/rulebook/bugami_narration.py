import simcards.plugin as sc
from simcards.rulebook.bugami import BID_NAMES, BUGGED_TRICK, CLEAN_TRICK, Bugami


@sc.narrator(Bugami, shows=())
class BugamiNarrator(sc.TrickNarrator[Bugami]):
    def outcome(self, move: sc.Moves, before: Bugami) -> str | None:
        game, told = self.game, super().outcome(move, before)
        if not told:
            return told
        if game.over and game.undealt:
            told += f"; with it go the undealt {' '.join(sc.card_names(game.undealt))}"
        bugs = game.taken[game.turn] & ~before.taken[game.turn] & game.bug_cards[game.turn]
        if bugs:
            told += f"; bugs: {' '.join(sc.card_names(bugs))}"
        return told

    def score(self, seat: sc.Seat) -> str:
        game = self.game
        tricks = game.side_tricks[seat]
        if game.bid[seat] == "misere":
            return f"misère failed with tricks {tricks}" if tricks else "misère made"
        bid = f"bid {BID_NAMES[game.bid[seat]]}"
        partners = [str(other) for other in game.seats if other != seat and game.same_side(seat, other)]
        if partners:
            bid += f", with seat {' and '.join(partners)}"
        return f"{bid}: {self._side_result(tricks, game.side_bugs[seat])}"

    def _side_result(self, tricks: int, bugs: int) -> str:
        if max(self.game.side_tricks) == self.game.cards_each:
            return "won every trick" if tricks else "another side won every trick"
        if not tricks:
            return "no trick"
        if not bugs:
            return f"{CLEAN_TRICK} × tricks {tricks}, with no bug"
        return f"{BUGGED_TRICK} × tricks {tricks} ÷ bugs {bugs}"
