"""When a tip can apply. Each *circumstance* is a rule that gives a number, and the words for its ranges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from simcards.compiler.words import code_of
from simcards.learning.policy.glance import Glance, along, value_of
from simcards.learning.policy.sight import CHOICE, LIVE, NUMBER, SHOWN, Scene, Watched
from simcards.learning.policy.traits import HIGH_RANKS, rank_range, ranks_in, set_name, spoken_words
from simcards.model.bits import count
from simcards.model.cards import Cards
from simcards.model.fields import layout
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of
from simcards.model.sides import has_sides, with_partners
from simcards.model.steps import KIND_PLACE, WORD_BITS, WORD_PLACE

MOST_CIRCUMSTANCES = 200
ENDLESS = 1 << 62  # in place of a bound

Case = tuple[int, int, str]  # from, to, and the clause that says so


@dataclass(frozen=True)
class Circumstance:
    """It has either `cases`, or an `amount`: a clause with room for words like "at least 3"."""

    measure: Callable[[Glance], int]
    cases: tuple[Case, ...] = ()
    amount: str = ""
    of_suits: bool = False

    def clause(self, low: int, high: int) -> str:
        if not self.amount:
            return next(clause for start, stop, clause in self.cases if (start, stop) == (low, high))
        if high == 0 and "{cards}" in self.amount:
            return self.amount.replace("{}", "no").replace("{cards}", "card")
        bound, words = (high, "at most") if low == -ENDLESS else (low, "at least")
        return self.amount.replace("{}", f"{words} {bound}").replace("{cards}", "card" if bound == 1 else "cards")


def _either(measure: Callable[[Glance], int], holds: str, fails: str) -> Circumstance:
    return Circumstance(measure, ((1, 1, holds), (0, 0, fails)))


def _role(glance: Glance) -> int:
    view = glance.view
    return (1 if glance.hand & view.led else 2) if view.laid else 0  # type: ignore[attr-defined]


def _is_last(glance: Glance) -> int:
    return glance.view.last_to_play  # type: ignore[attr-defined]


def _partner_wins(glance: Glance) -> int:
    view = glance.view
    return view.laid > 0 and with_partners(view, 1 << view.turn, False) >> view.taker & 1  # type: ignore[attr-defined]


def _own_tricks(glance: Glance) -> int:
    return glance.view.tricks[glance.view.turn]


def _rivals_with(sign: int, glance: Glance) -> int:
    """Whether any other seat has fewer tricks than the seat to move, as many, or more."""
    view, own = glance.view, _own_tricks(glance)
    gaps = [view.tricks[along(view, steps)] - own for steps in range(1, view.players)]
    return any((gap > 0) - (gap < 0) == sign for gap in gaps)


def _own_value(field: Watched, glance: Glance) -> int:
    return value_of(glance.view, field, glance.view.turn)


def _is_word(field: Watched, code: int, glance: Glance) -> int:
    return _own_value(field, glance) == code


def _short_of(field: Watched, glance: Glance) -> int:
    return _own_tricks(glance) < _own_value(field, glance)


def _trails_in(field: Watched, glance: Glance) -> int:
    view = glance.view
    return any(value_of(view, field, seat) > _own_value(field, glance) for seat in view.seats)


def _in_trick(field: Watched, glance: Glance) -> int:
    return glance.view.trick & _own_value(field, glance) != 0  # type: ignore[attr-defined]


def _held(cards: Cards, glance: Glance) -> int:
    return count(glance.hand & cards)


def _held_of(field: Watched, relation: str, glance: Glance) -> int:
    cards = _own_value(field, glance)
    return count(glance.hand & (getattr(pack_of(glance.view.__class__), relation)(cards) if relation else cards))


def _most_of(groups: tuple[Cards, ...], glance: Glance) -> int:
    return max([count(glance.hand & group) for group in groups])


def _last_word(glance: Glance) -> int:
    return (glance.recent & (1 << WORD_BITS) - 1) >> KIND_PLACE


def _of_tricks(game: Game, scene: Scene, idle_suits: bool) -> Iterator[Circumstance]:
    following = () if idle_suits else ((1, 1, "you hold the suit led"), (2, 2, "you cannot follow suit"))
    yield Circumstance(_role, ((0, 0, "you lead"), *following, (1, 2, "you do not lead")))
    yield _either(_is_last, "you play last to the trick", "others play after you")
    if has_sides(type(game)):
        yield _either(_partner_wins, "your partner is winning the trick", "your partner is not winning the trick")
    for field in scene.read_as(LIVE):
        name = set_name(field)
        yield _either(partial(_in_trick, field), f"the trick holds one of {name}", f"the trick holds none of {name}")
    if scene.tricks_score:
        yield Circumstance(_own_tricks, ((0, 0, "you have no trick"), (1, ENDLESS, "you have a trick")))
        yield _either(
            partial(_rivals_with, -1), "someone has fewer tricks than you", "nobody has fewer tricks than you"
        )
        yield _either(
            partial(_rivals_with, 0), "someone has as many tricks as you", "nobody is level with you in tricks"
        )
        yield _either(partial(_rivals_with, 1), "someone has more tricks than you", "nobody has more tricks than you")


def _of_field(game: Game, scene: Scene, field: Watched) -> Iterator[Circumstance]:
    name = field.name.strip("_").replace("_", " ")
    whose, verb = f"{'your' if field.by_seat else 'the'} {name}", "are" if name.endswith("s") else "is"
    if field.reading == CHOICE:
        spoken = {word: word for word in layout(type(game)).fields[field.name].labels}
        for decision in game.decisions:
            spoken |= zip(decision.words, spoken_words(game, decision), strict=True)
        for word, said in spoken.items():
            if code_of(word) in field.values:
                yield _either(partial(_is_word, field, code_of(word)), f"{whose} is {said}", f"{whose} is not {said}")
    elif field.reading == NUMBER and (field.low, field.high) == (0, 1):
        yield _either(partial(_own_value, field), f'"{name}" holds', f'"{name}" does not hold')
    elif field.reading == NUMBER:
        yield Circumstance(partial(_own_value, field), amount=f"{whose} {verb} {{}}")
        if field.by_seat:
            yield _either(
                partial(_trails_in, field),
                f"someone's {name} {verb} above yours",
                f"nobody's {name} {verb} above yours",
            )
        if field.by_seat and scene.tricks_score:
            yield _either(
                partial(_short_of, field), f"your tricks are short of {whose}", f"your tricks have reached {whose}"
            )
    elif field.reading == LIVE:
        yield Circumstance(partial(_held_of, field, ""), amount=f"you hold {{}} {{cards}} among {set_name(field)}")
    elif field.reading == SHOWN and scene.decision != "play":
        for relation, kind in (("suit_of", "suit"), ("same_rank", "rank")):
            amount = f'you hold {{}} {{cards}} of the {kind} of "{name}"'
            yield Circumstance(partial(_held_of, field, relation), amount=amount, of_suits=kind == "suit")


def _of_hand(game: Game) -> Iterator[Circumstance]:
    ranks, suits = ranks_in(game), pack_of(type(game)).suits
    if ranks:
        few_cards = range(1, len(ranks)) if game.cards_each <= HIGH_RANKS else (1, 2, HIGH_RANKS, len(ranks) // 2 or 1)
        for cards, name in dict.fromkeys(rank_range(game, size) for size in (*few_cards, -HIGH_RANKS)):
            yield Circumstance(partial(_held, cards), amount=f"you hold {{}} {{cards}} {name}")
        yield Circumstance(partial(_most_of, suits), amount="your longest suit has {} {cards}", of_suits=True)
        yield Circumstance(partial(_most_of, tuple(ranks)), amount="your commonest rank has {} {cards}")


def _of_last_word(game: Game) -> Circumstance:
    cases = [(0, 0, "you are the first to speak")]
    for number, kind in enumerate(game.decisions):
        for place, word in enumerate(() if kind.sealed else spoken_words(game, kind), 1):
            code = place << WORD_PLACE - KIND_PLACE | number
            cases.append((code, code, f"the last {kind.name} was {word}"))
    return Circumstance(_last_word, tuple(cases))


def circumstances_for(game: Game, scene: Scene, idle_suits: bool) -> tuple[Circumstance, ...]:
    found = list(_of_tricks(game, scene, idle_suits)) if scene.tricks else []
    found.append(Circumstance(partial(_held, game.cards), amount="you hold {} {cards}"))
    if decision_named(type(game), scene.decision).words:
        found += [*_of_hand(game), _of_last_word(game)]
    for field in scene.fields:
        if field.place < 0:
            found += _of_field(game, scene, field)
    return tuple(one for one in found if not (idle_suits and one.of_suits))[:MOST_CIRCUMSTANCES]
