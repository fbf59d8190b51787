"""A list of tips, ready to play."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from simcards.catalog import registry
from simcards.catalog.setup import Setup
from simcards.engine.kernel import Kernel
from simcards.engine.policy_state import CHOICE, WEIGHED, PolicyBuffers
from simcards.learning.policy.kernel import tips_kernel
from simcards.learning.policy.sight import Sight
from simcards.learning.policy.tips import Phrasebook, Tip, Wish, choose_by_tips, liking, phrasebooks_for, sentence
from simcards.learning.suits import suits_are_idle
from simcards.model.decisions import Moves

_END = Tip(scene=-1, wish=Wish(0, 0))


@lru_cache(maxsize=256)
def phrasebooks_of(subject: Setup, sight: Sight) -> tuple[Phrasebook, ...]:
    return phrasebooks_for(subject.new_game(), sight, suits_are_idle(subject))


@lru_cache(maxsize=256)
def _kernel_of(subject: Setup, sight: Sight) -> Kernel:
    with registry.blaming(subject.plugins):
        return tips_kernel(subject.definition, sight, phrasebooks_of(subject, sight), subject.rules)


@dataclass(frozen=True)
class TipList:
    subject: Setup  # that its words are for
    sight: Sight
    tips: tuple[Tip, ...] = ()

    def with_tips(self, tips: tuple[Tip, ...]) -> "TipList":
        return TipList(self.subject, self.sight, tips)

    def without(self, place: int) -> "TipList":
        return self.with_tips(self.tips[:place] + self.tips[place + 1 :])

    def by_decision(self) -> "TipList":
        """The same play, but easier to read: the tips on each kind of decision together, and those on cards last."""
        scenes = self.sight.scenes
        in_order = sorted(self.tips, key=lambda tip: (scenes[tip.scene].decision == "play", tip.scene))
        return self.with_tips(tuple(in_order))

    @property
    def sentences(self) -> list[str]:
        books = phrasebooks_of(self.subject, self.sight)
        return [sentence(tip, books, self.tips[:place]) for place, tip in enumerate(self.tips)]

    def deciding_tip(self, buffers: PolicyBuffers) -> tuple[str, Moves] | None:
        """Gives the first tip that preferred some moves to others in the buffers' latest choice, and those moves."""
        choice, described = buffers.latest_choice()
        circumstances = choice[CHOICE.cells :]
        for tip in self.tips:
            applies = all(low <= circumstances[number] <= high for number, low, high in (tip.first, tip.second))
            if applies and tip.scene == choice[CHOICE.scene]:
                trait, way, value = tip.wish
                likings = np.array([liking(int(one), way, value) for one in described[:, WEIGHED.cells + trait]])
                if likings.min() < likings.max():
                    preferred = described[likings == likings.max(), WEIGHED.move]
                    return sentence(tip, phrasebooks_of(self.subject, self.sight)), int(preferred.sum())
        return None

    def buffers(self, setup: Setup) -> PolicyBuffers:
        slots = [[tip.scene, *tip.wish, *tip.first, *tip.second] for tip in (*self.tips, _END)]
        return PolicyBuffers.running(
            _kernel_of(self.subject, self.sight), choose_by_tips, np.array(slots, dtype=np.int64)
        )
