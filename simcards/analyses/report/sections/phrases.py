"""The phrases that a report's sections share. Points always come with whose they are, and which way is good."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from simcards.analyses.report.agreement import Agreement, Bots
from simcards.analyses.report.gains import Gain
from simcards.analyses.report.sections.figures import Check, Finding
from simcards.analyses.seating import has_partners
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.stats.estimates import Estimate


def capitalized(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def in_part(part: str) -> str:
    """To follow a phrase: " in Fun", or nothing for a game that is not studied in parts."""
    return f" in {capitalized(part)}" if part else ""


def part_key(key: str, part: str) -> str:
    return f"{key}-{part}" if part else key


def over_parts(by_part: Mapping[str, Estimate], *, percent: bool = False) -> str:
    """Like "12%", or "between 12% in Fun and 45% in Kings"."""
    order = sorted(by_part, key=lambda part: by_part[part].mean)
    least, most = (text.rough(by_part[part], percent) + in_part(part) for part in (order[0], order[-1]))
    return least if len(order) == 1 else f"between {least} and {most}"


def in_every_seat(*bots: str) -> str:
    return f"{' or '.join(map(label, bots))} in every seat"


def counts_by_bot(counts: Mapping[str, int], unit: Unit) -> str:
    """Like "200 deals for heuristic; 50 deals for mc:4, mc:16"."""
    bots = defaultdict(list)
    for bot, count in counts.items():
        bots[count].append(label(bot))
    return "; ".join(f"{text.games(count, unit)} for {', '.join(names)}" for count, names in bots.items())


def competitor(setup: Setup) -> str:
    """What a hero takes the place of."""
    return "side" if has_partners(setup.sides) else "player"


def points(setup: Setup) -> str:
    return "penalty points" if setup.definition.game.low_wins else "points"


def score_axis(setup: Setup, unit: Unit, whose: str = "a player") -> str:
    return f"{whose}'s {points(setup)} in a {unit} ({'fewer' if setup.definition.game.low_wins else 'more'} is better)"


def gain_axis(setup: Setup, unit: Unit, whose: str) -> str:
    if unit == "match":
        return f"more matches in 100 that {whose} wins"
    verb = "saves" if setup.definition.game.low_wins else "gains"
    return f"{points(setup)} a deal that {whose} {verb} (more is better)"


def gain_size(gain: Estimate, unit: Unit) -> str:
    return text.rough(gain * 100 if unit == "match" else gain)


def gains(gain: Estimate, unit: Unit, setup: Setup) -> str:
    """Like "gains 4.2 points a deal" or "wins 3 fewer matches in 100"."""
    better = gain.mean >= 0
    size = gain_size(gain if better else gain * -1, unit)
    if unit == "match":
        return f"wins {size} {'more' if better else 'fewer'} matches in 100"
    if setup.definition.game.low_wins:
        return f"takes {size} {'fewer' if better else 'more'} penalty points a deal"
    return f"{'gains' if better else 'loses'} {size} points a deal"


def caveat(gain: Gain, unit: Unit) -> str:
    """To follow the gain. Only a gain that is shown to be small is called so."""
    if gain.sign is None:
        return f", but {text.games(gain.count, unit)} cannot show whether that is enough to matter"
    return "" if gain.sign else ", which is too little to matter"


def other_parts(quoted: Gain, among: Iterable[Gain]) -> str:
    """To follow a gain in one part of a game, so that it is not taken for that of all the parts."""
    sign = 1 if quoted.estimate.mean >= 0 else -1
    others = {gain.part: gain.estimate * sign for gain in among if gain.subject == quoted.subject and gain != quoted}
    return f". Elsewhere the figure is {over_parts(others)}" if others else ""


def at_most(bound: float) -> str:
    """Rounded up to two digits."""
    if not 0 < bound < math.inf:
        return text.number(bound, 0)
    places = max(1 - math.floor(math.log10(bound)), 0)
    return text.number(math.ceil(bound * 10**places) / 10**places, places)


def finding(answer: str, detail: str, check: Check, sample: str) -> Finding:
    """An answer that the second bot contradicts is not given as the answer."""
    counted = replace(check, sample=sample)
    return Finding("It depends on the bot." if check.agreement == "differs" else answer, detail, counted)


def checked(bots: Bots, agreement: Agreement, second_found: str) -> Check:
    """`second_found` is a clause that says what the second bot showed."""
    main, second = map(label, bots)
    basis = {
        "holds": f"with {main}, and {second} gives the same answer",
        "differs": f"with {main}, and it does not hold with {second}",
        "unsure": f"with {main}, and {second} leaves it open",
        "joint": f"with {main} and {second} together",
    }[agreement]
    return Check(agreement, f"{basis}: {second_found}" if second_found else basis)


def only_second(bots: Bots) -> Check:
    """For a comparison with random play, where that is the bot that is measured."""
    return Check("unsure", f"with {label(bots.second)} alone, since random play cannot be set against itself")
