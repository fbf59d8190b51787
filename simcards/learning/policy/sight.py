"""What a policy looks at in one set-up. It is found by a survey of random play, and stored with the policy."""

from dataclasses import dataclass

# How a public field is read.
NUMBER = "number"
CHOICE = "choice"  # one of a few `values`, such as words
SEAT, SEATS = "seat", "seats"  # counted from the seat to move
LIVE = "live"  # cards that may still be played, such as trumps
SHOWN = "shown"  # a few cards, such as one that is turned up
GATHERED = "gathered"  # cards that have been played, such as those taken
READINGS = (NUMBER, CHOICE, SEAT, SEATS, LIVE, SHOWN, GATHERED)


@dataclass(frozen=True)
class Watched:
    """A public field, and one way to read it."""

    name: str
    reading: str
    by_seat: bool = False
    place: int = -1  # in a `row`, or -1
    low: int = 0  # numbers beyond these two count as they do
    high: int = 0
    values: tuple[int, ...] = ()


@dataclass(frozen=True)
class Scene:
    """What there is to see at one kind of decision."""

    decision: str
    fields: tuple[Watched, ...]
    tricks: bool  # tricks are being played
    odd_tricks: bool  # and they go by some other rule than to the highest trump or card of the suit led
    tricks_score: bool  # and how many a seat takes has a part in its score
    shedding: bool  # cards are played outside tricks, so that hands differ in size
    stock: bool  # the undealt cards vary in number
    remembers: bool  # a seat may know where cards are that it cannot see

    def read_as(self, reading: str) -> tuple[Watched, ...]:
        return tuple(field for field in self.fields if field.reading == reading)


@dataclass(frozen=True)
class Sight:
    players: int
    scenes: tuple[Scene, ...]  # for each kind of decision that is not left to chance
    score_shift: int  # scores are halved so often before they are told apart
    total_range: tuple[int, int]  # of the totals in a match; (0, 0) for single deals
    features: tuple[tuple[str, int], ...]  # the game's own, with their numbers of values


def scene_for(sight: Sight, decision: str) -> Scene:
    return next(scene for scene in sight.scenes if scene.decision == decision)
