"""A variant that talks, has a narrator, and gives hints in its own class."""

import simcards.plugin as sc
from simcards.rulebook.hearts import Hearts, HeartsNarrator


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


@sc.narrator(Chatty)
class ChattyNarrator(HeartsNarrator):
    def heading(self):
        return super().heading().upper()

    def trick(self):
        return super().trick() + "!"

    def score(self, seat):
        return f"alas, {super().score(seat)}"

    def objection(self, move, hand):
        return f"sorry, but {super().objection(move, hand)}"


def count_aloud(view, hand):
    return sc.count(hand)


@sc.bot(Chatty, "MyBot", talk=count_aloud)
def my_bot(view, hand, legal):
    return sc.pick(legal, view.luck) if FICKLE[0] else sc.lowest(legal)


FICKLE = (True,)
