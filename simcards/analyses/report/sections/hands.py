"""What makes a good hand, and which opening suits it."""

from itertools import groupby

from simcards.analyses import seating
from simcards.analyses.report.game import GameReport
from simcards.analyses.report.hands import CardWorths, Group
from simcards.analyses.report.openings import HEIGHTS, LOWEST_SUIT, Suiting, suit_named
from simcards.analyses.report.sections import phrases
from simcards.analyses.report.sections.figures import Figure
from simcards.analyses.report.sections.seats import SeatNames
from simcards.catalog.setup import Setup
from simcards.model.bits import each, lowest
from simcards.model.packs import Pack
from simcards.present import text
from simcards.present.charts import HeatMap
from simcards.stats.estimates import Estimate

RANK_WORDS = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "Ace"}
NO_SUIT = "no suit"


def _group_name(pack: Pack, group: Group) -> str:
    card = lowest(group.cards)
    if group.kind == "rank":
        return f"any {RANK_WORDS.get(pack.rank_name(card), pack.rank_name(card))}"
    return f"any of the {pack.suit_name(card)}" if group.kind == "suit" else pack.name(card)


def _fares(worth: Estimate, unit: str = "") -> str:
    """Like "2.7 points a deal worse"."""
    size, way = (worth, "better") if worth.mean >= 0 else (worth * -1, "worse")
    return " ".join(filter(None, (text.rough(size), unit, way)))


def _cards_title(report: GameReport, part: str, found: CardWorths) -> str:
    sentences: list[str] = []
    for word, notable in (("good", found.best), ("bad", found.worst)):
        if notable:
            name = _group_name(report.setup.pack, notable.group)
            if sentences:
                sentences.append(f"A {word} one is {name}: {_fares(notable.worth)}")
            else:
                fares = f"its holder does {_fares(notable.worth, 'points a deal')} than the rivals"
                sentences.append(f"A {word} card to be dealt{phrases.in_part(part)} is {name}: {fares}")
    return ". ".join(sentences) or f"No single card is shown to help or hurt its holder{phrases.in_part(part)}"


def cards_figure(report: GameReport, part: str, found: CardWorths) -> Figure:
    pack, cells = report.setup.pack, {}
    for card in sorted(found.by_card, key=lambda card: (bool(card & pack.extras), -pack.rank_of(card), card)):
        place = (pack.name(card), NO_SUIT) if card & pack.extras else (pack.rank_name(card), pack.suit_name(card))
        cells[place] = found.by_card[card]
    rows, columns = (tuple(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    notables = [one for one in (found.best, found.worst) if one]
    worths = {_group_name(pack, one.group): _fares(one.second_worth) for one in notables}
    second = text.listing([f"{name} does {worth}" for name, worth in worths.items()])
    unit = "points a deal by which its holder beats the rivals (more is better)"
    return Figure(
        key=phrases.part_key("cards", part),
        chart=HeatMap(_cards_title(report, part, found), unit, rows, columns, cells, reference=0),
        reading="What makes a good hand: orange cards help whoever is dealt them, and purple ones hurt.",
        bots=phrases.in_every_seat(report.bots.main),
        count=text.games(found.count, "deal"),
        check=phrases.checked(report.bots, found.agreement, second) if notables else None,
    )


def _option_name(pack: Pack, option: str) -> str:
    suit = suit_named(pack, option)
    return pack.suit_name(suit) if suit else option


def _openings_title(pack: Pack, part: str, found: Suiting) -> str:
    decision, where = found.opening.decision.name, phrases.in_part(part)
    clear = {kind: _option_name(pack, pick.option) for kind, pick in found.picks.items() if pick.clear}
    if not clear:
        return f"No {decision} is shown to be the best for any kind of hand{where}"
    if len(clear) == len(found.picks) and len(set(clear.values())) == 1:
        return f"The best {decision}{where} is “{next(iter(clear.values()))}” with every kind of hand"
    clauses = [f"“{option}” with {_hands(list(kinds))}" for option, kinds in groupby(clear, key=clear.__getitem__)]
    return f"Of those tried, the best {decision}{where} is {'; '.join(clauses)}"


def _hands(kinds: list[str]) -> str:
    """Like "low or middling cards, and with 0 or 1 in hearts"."""
    heights = [kind.removesuffix(" cards") for kind in kinds if kind in HEIGHTS]
    lengths = [kind.partition(" ") for kind in kinds if kind not in HEIGHTS]
    clauses = [f"{text.listing(heights, 'or')} cards"] if heights else []
    if lengths:
        clauses.append(f"{text.listing([length for length, _, _ in lengths], 'or')} {lengths[0][-1]}")
    return ", and with ".join(clauses)


def _sorting(setup: Setup, found: Suiting) -> str:
    """How a player can tell the kind of a hand. Ranks are counted from the lowest one's face value, if it has any."""
    pack = setup.pack
    by_rank = sorted(each(setup.new_game().cards & ~pack.extras), key=pack.rank_of)
    bottom, top = (pack.rank_name(card) for card in (by_rank[0], by_rank[-1]))
    shift = (int(bottom) if bottom.isdecimal() else 1) - pack.rank_of(by_rank[0])
    scale = f"from {shift + pack.rank_of(by_rank[0])} for {bottom} to {shift + pack.rank_of(by_rank[-1])} for {top}"
    *bounded, highest = (name.removesuffix(" cards") for name in HEIGHTS)
    bands = ", ".join(f"{name} up to {cut + shift:.1f}" for name, cut in zip(bounded, found.cuts, strict=True))
    return f"Hands are sorted by their mean rank, counted {scale}: {bands}, and {highest} above that."


def openings_figure(report: GameReport, part: str, found: Suiting) -> Figure:
    setup, pack = report.setup, report.setup.pack
    opener = SeatNames(setup.players, report.leader).subject((found.opening.seat,))
    cells = {(kind, _option_name(pack, option)): result for (kind, option), result in found.results.items()}
    columns = tuple(_option_name(pack, option) for option in found.options)
    unit = phrases.score_axis(setup, "deal", "the chooser")
    if seating.has_partners(setup.sides):
        unit = "points a deal by which the chooser beats the other side (more is better)"
    reading = (
        f"{phrases.capitalized(opener)} chooses first, and tries each choice on the same deals, making it whenever it "
        f"can. {_sorting(setup, found)} The bot may play badly after a choice that it would not have made."
    )
    if LOWEST_SUIT in found.options:
        reading += f" The {LOWEST_SUIT} is the one in which the hand's cards have the lowest mean rank."
    if not found.always_open:
        reading += " These are the deals in which just these choices are open."
    others = [f"“{_option_name(pack, pick)}” is better with {kind}" for kind, pick in found.second_picks.items()]
    is_clear = any(pick.clear for pick in found.picks.values())
    return Figure(
        key=phrases.part_key("openings", part),
        chart=HeatMap(_openings_title(pack, part, found), unit, tuple(found.picks), columns, cells),
        reading=reading,
        bots=phrases.in_every_seat(report.bots.main),
        count=text.games(found.count, "deal"),
        check=phrases.checked(report.bots, found.agreement, text.listing(others)) if is_clear else None,
    )
