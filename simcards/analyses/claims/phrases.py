"""Words for what a part measures, and for the games that it plays."""

from collections.abc import Sequence
from typing import NamedTuple

from simcards.analyses.claims.findings import Finding
from simcards.analyses.claims.plans import Plan
from simcards.analyses.claims.quantities import Gain, RowValue
from simcards.analyses.claims.statements import Part
from simcards.analyses.duel.contests import EDGE, HARM, LEAD
from simcards.analyses.duel.contests_output import line_up
from simcards.analyses.seating import has_partners
from simcards.catalog.specs import label
from simcards.present import text
from simcards.query.tables import of_each_seat


class Comparison(NamedTuple):
    """How to say that a gain or a difference is above zero, is below it, or could be either."""

    up: str
    down: str
    level: str


# What is measured


def expression(term: RowValue | Gain) -> str:
    assert isinstance(term, RowValue)
    return f"`{term.term.expression.text}`"


def _hero_and_baseline(part: Part, gain: Gain) -> tuple[str, str]:
    return label(gain.contest.hero), "its placebo" if part.placebo else label(gain.contest.baseline)


def _second_term(part: Part) -> str:
    return f"with {part.versus}" if part.versus else "with the placebo"


def _one_term(plan: Plan) -> str:
    part, term = plan.part, plan.terms[0]
    if part.what:
        return part.what
    if not isinstance(term, Gain):
        return f"the mean of {expression(term)}"
    hero, baseline = _hero_and_baseline(part, term)
    return {
        EDGE: f"what {hero} gains for itself over {baseline}",
        LEAD: f"the lead of {hero} over its rivals",
        HARM: f"the cost to each rival of {hero} in place of {baseline}",
    }[term.gain]


def subject(plan: Plan) -> str:
    """The first term, as the subject of a sentence."""
    return f"the size of {_one_term(plan)}" if plan.part.absolute else _one_term(plan)


def comparison(plan: Plan) -> Comparison | None:
    """None for a quantity whose sign means nothing special."""
    part, term = plan.part, plan.terms[0]
    if len(part.terms) > 1:
        first, second = subject(plan), _second_term(part)
        return Comparison(
            f"{first} is higher than {second}",
            f"{first} is lower than {second}",
            f"{first} is not clearly higher or lower than {second}",
        )
    if not isinstance(term, Gain) or part.absolute or part.what:
        return None
    hero, baseline = _hero_and_baseline(part, term)
    up, down, level = "better", "worse", "neither clearly better nor clearly worse"
    if term.gain == HARM:
        return Comparison(*(f"rivals do {how} against {hero} than against {baseline}" for how in (down, up, level)))
    other = "its rivals" if term.gain == LEAD else baseline
    return Comparison(*(f"{hero} does {how} than {other}" for how in (up, down, level)))


def figure_name(plan: Plan) -> str:
    """What to call the figure, once the answer has said what it is about."""
    part, term = plan.part, plan.terms[0]
    if len(part.terms) > 1:
        return "The difference"
    if not isinstance(term, Gain) or comparison(plan) is None:
        return "It"
    own = "Its side's gain" if has_partners(term.contest.hero_seats) else "Its own gain"
    return {EDGE: own, LEAD: "Its lead", HARM: "Its cost to each rival"}[term.gain]


def unit(part: Part) -> str:
    """Empty for an expression, whose unit only its writer knows."""
    if part.in_deviations:
        return "standard deviations"
    if not part.is_about_hero:
        return ""
    if part.setup.in_match:
        return "of match wins"
    return "penalty points a deal" if part.setup.definition.game.low_wins else "points a deal"


def which_way(plan: Plan, figure: float) -> str:
    """Which way is good, and for whom. Empty where the figure is no score."""
    part, term, low_wins = plan.part, plan.terms[0], plan.part.setup.definition.game.low_wins
    if part.absolute:
        return ""
    if not isinstance(term, Gain):
        if set(term.term.expression.columns).isdisjoint(of_each_seat("score", part.setup)):
            return ""
        return f"a {'low' if low_wins else 'high'} score is good for its seat"
    if len(part.terms) > 1:
        return f"plus is {'worse for the rivals' if term.gain == HARM else 'better for it'} than {_second_term(part)}"
    if term.gain == HARM:
        return "plus is bad for the rivals"
    if not unit(part).startswith("penalty"):
        return "plus is good for it"
    return "minus means that it takes more" if figure < 0 else "plus means that it takes fewer"


def scale(findings: list[Finding]) -> str:
    """What the figures of some parts with one unit measure, in words that name no bot which only some of them have."""
    plan = findings[0].plan
    part, term = plan.part, plan.terms[0]
    if isinstance(term, Gain) and not part.what:
        hero, baseline = _common_names(findings)
        gains = "saves" if unit(part).startswith("penalty") else "gains"
        measured = {
            EDGE: f"{hero} {gains} over {baseline}",
            LEAD: f"{hero} {gains} over its rivals",
            HARM: f"{hero} costs each rival",
        }[term.gain]
        words = f"{'share ' * unit(part).startswith('of')}{unit(part)} that {measured}"
    else:
        words = ", in ".join(filter(None, (_one_term(plan), unit(part).removeprefix("of "))))
    words += ", in size" * part.absolute
    if len(part.terms) == 1:
        return words
    seconds = {_second_term(found.part) for found in findings}
    return f"{words}, less the same {seconds.pop() if len(seconds) == 1 else 'in the other set-up'}"


def _common_names(findings: list[Finding]) -> tuple[str, str]:
    """What the heroes of these findings can all be called, and their baselines."""
    pairs = [_hero_and_baseline(one.part, term) for one in findings if isinstance(term := one.plan.terms[0], Gain)]
    (hero, baseline), (heroes, baselines) = pairs[0], map(set, zip(*pairs, strict=True))
    if len(baselines) == 1:
        return hero if len(heroes) == 1 else "each bot", baseline
    if len({ours.removeprefix(f"{theirs}+") for ours, theirs in pairs}) == 1 and hero.startswith(f"{baseline}+"):
        return f"each bot with {hero.removeprefix(f'{baseline}+')}", "itself without"
    if len({theirs.removeprefix(f"{ours}+") for ours, theirs in pairs}) == 1 and baseline.startswith(f"{hero}+"):
        return "each bot", f"itself with {baseline.removeprefix(f'{hero}+')}"
    return hero if len(heroes) == 1 else "each bot", "the bot it replaces"


# What is played


def game(part: Part) -> str:
    setup = part.setup
    details = ", ".join(filter(None, (f"{setup.players} players", text.settings(setup.changed_rules))))
    return f"{setup.title} ({details})"


def setting(plan: Plan) -> str:
    """The game, and who plays it."""
    setup, term = plan.part.setup, plan.terms[0]
    if isinstance(term, Gain):
        players = line_up(term.contest)
    elif len(set(setup.bots)) == 1:
        players = f"{label(setup.bots[0])} players"
    else:
        players = f"seats played by {', '.join(map(label, setup.bots))}"
    return f"{game(plan.part)} with {players}"


def with_bots(named: Sequence[Finding], fellows: Sequence[Finding]) -> str:
    """The `across` bots of some findings, like "with learned". Where all `fellows` share a hero, they are its field."""
    bots = text.listing([label(bot) for bot in dict.fromkeys(found.part.bot for found in named)])
    heroes = {term.contest.hero for found in fellows if isinstance(term := found.plan.terms[0], Gain)}
    return f"among {bots} players" if len(heroes) == 1 and len(fellows) > 1 else f"with {bots}"


def filters(part: Part) -> list[str]:
    """Each term's `where`, once."""
    return list(dict.fromkeys(f"`{term.where.text}`" for term in part.terms if term.where))


def whose_game(*plans: Plan) -> str:
    """A hero's deal is played several times over, and `where` sees only one of those games. Empty for other claims."""
    gains = [term for plan in plans for term in plan.terms if isinstance(term, Gain) and term.where]
    if not gains:
        return ""
    fields = " or ".join(dict.fromkeys(label(gain.contest.field) for gain in gains))
    seen = f"The filter saw the game that {fields} plays in every seat, not the hero's game."
    if gains[0].contest.seat is not None:
        return seen
    if gains[0].hero_columns:
        return f"{seen} The hero moved on by a seat from one {gains[0].contest.setup.unit} to the next."
    return f"{seen} The hero took every seat in turn, whichever the filter names."
