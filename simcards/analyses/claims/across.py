"""`across`: one statement, tried with each of several bots."""

from simcards.analyses.claims.toml_files import Entry
from simcards.support.errors import InputError, brief
from simcards.support.parsing import plain_name

MAX_BOTS = 20
PLACEHOLDER = "{bot}"  # stands for each bot in turn
_EXAMPLE = 'across = ["heuristic", "learned"]'
SPEC_KEYS = ("bots", "hero", "field", "baseline", "ally")


def _bots(entry: Entry) -> list[str]:
    given = entry["across"]
    bots = [bot.strip() for bot in given if isinstance(bot, str)] if isinstance(given, list) else []
    if not isinstance(given, list) or not 0 < len(given) == len(bots) <= MAX_BOTS or any("," in bot for bot in bots):
        raise InputError(f"`across` takes a list of 1 to {MAX_BOTS} bots, like {_EXAMPLE}, not {brief(given)}.")
    if len(set(bots)) < len(bots):
        raise InputError("`across` names one bot twice.")
    return bots


def _filled(value: object, bot: str) -> object:
    if isinstance(value, list):
        return [_filled(item, bot) for item in value]
    return value.replace(PLACEHOLDER, bot) if isinstance(value, str) else value


def _with_bot(entry: Entry, bot: str) -> Entry:
    """With the bot in place of each placeholder, in the second term too."""
    filled = {key: _filled(value, bot) if plain_name(key) in SPEC_KEYS else value for key, value in entry.items()}
    versus = entry.get("versus")
    return filled | ({"versus": _with_bot(versus, bot)} if isinstance(versus, dict) else {})


def with_each_bot(entry: Entry) -> dict[str, Entry]:
    """The entry as each bot of its `across` plays it. Without that key there is one, under an empty name."""
    has_placeholder = _with_bot(entry, "") != entry
    if "across" not in entry:
        if has_placeholder:
            raise InputError(f"{PLACEHOLDER} stands for each bot of `across`. Add a line like {_EXAMPLE}.")
        return {"": entry}
    bots, seats = _bots(entry), "field" if "hero" in entry else "bots"
    if seats in entry and not has_placeholder:
        raise InputError(
            f"`across` sets `{seats}` to each of its bots in turn. Leave `{seats}` out, or write {PLACEHOLDER} where "
            "they should sit."
        )
    return {bot: _with_bot({seats: PLACEHOLDER} | entry, bot) for bot in bots}
