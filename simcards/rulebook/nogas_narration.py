import simcards.plugin as sc
from simcards.rulebook.nogas import CONTRACT, DEALS_EACH, Nogas


@sc.narrator(Nogas, shows=())
class NogasNarrator(sc.TrickNarrator[Nogas]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        game = self.game
        if game.decision == "contract":
            open_now = [word for word in CONTRACT.words if CONTRACT.move(word) & game.open_contracts()]
            return f"that contract is not open; the dealer may declare {', '.join(open_now)}"
        if game.decision == "name":
            return "the dealer must name a card of the pack that they do not hold"
        if move == sc.STOP:
            return "`stop` is a move only in Fun, after an Ace, where going on is optional"
        if not game.in_fun:
            return super().objection(move, hand)
        if not game.played:
            return f"the holder of the named card must play it, and it is {sc.card_name(game.allowed)}"
        if move & game.playable(game.played):
            return "with ace=once, only the cards that were playable just after the Ace may follow it"
        return "a card is playable only if it has the named rank, or is next to a card of its suit on the table"

    def heading(self) -> str:
        return "turn" if self.game.in_fun else super().heading()

    def outcome(self, move: sc.Moves, before: Nogas) -> str | None:
        game = self.game
        if not before.in_fun:
            return super().outcome(move, before)
        if game.going_on:
            return None
        notes = []
        if (game.out_first, game.out_second) != (before.out_first, before.out_second):
            notes.append(f"seat {before.turn} is out {'second' if game.over else 'first'}")
        skipped = game.left(before.turn)
        while skipped != game.turn and not game.over:
            if game.hands[skipped]:
                notes.append(f"seat {skipped} cannot play")
            skipped = game.left(skipped)
        return "; ".join(notes)

    def score(self, seat: sc.Seat) -> str:
        game = self.game
        if game.contract == "tricks":
            return f"tricks {game.tricks[seat]} × {game.trick_}"
        if game.contract != "fun":
            costly = " ".join(sc.card_names(game.taken[seat] & game.costly))
            return f"took {costly or 'nothing that costs'}"
        if game.out_first >> seat & 1:
            return "out first"
        return "out second" if game.out_second >> seat & 1 else "not out"

    def resume_match(self, open_moves: list[str] | None, made: list[str]) -> None:
        game = self.game
        if open_moves is not None:
            declared = [move for move in made if move.startswith("contract:")]
            unused = 0
            for text in open_moves + declared:
                unused |= CONTRACT.read(text)
            if not unused:
                raise sc.InputError("`open` must name at least one contract.")
            game.used = CONTRACT.any & ~unused
        game.deals = DEALS_EACH * game.dealer + sc.count(game.used)
