"""A variant written as the first release allowed, with narration, talk and hints in the class itself."""

import simcards.plugin as sc
from simcards.rulebook.hearts import Hearts


class Chatty(Hearts):
    name = "chatty"
    round_start = (*sc.TrickGame.round_start, ("spoken", 0))
    spoken = sc.field()
    heard = sc.field(fact="remarks")

    def reveal(self, move):
        super().reveal(move)

    def hear(self, remark):
        self.heard += 1

    def wording(self, remark):
        return f"I hold {remark} cards."

    def heading(self):
        return super().heading().upper()

    def explain_trick(self):
        return super().explain_trick() + "!"

    def explain_score(self, seat):
        return f"alas, {super().explain_score(seat)}"

    def objection(self, move, hand):
        return f"sorry, but {super().objection(move, hand)}"


def count_aloud(view, hand):
    return sc.count(hand)


@sc.bot(Chatty, "MyBot", talk=count_aloud)
def my_bot(view, hand, legal):
    return sc.pick(legal, view.luck) if FICKLE[0] else sc.lowest(legal)


FICKLE = (True,)
