"""Checks a written page against the claims that it cites.

The page cites a claim, or a part of one, as a Markdown reference: `[16%][misere-bids/4]`. A number in the first
brackets is that claim's figure, without its sign. A dagger there says that a challenger left the claim undecided.
"""

import math
import re

CITATION = re.compile(r"\[([^][]+)\]\[([^][]+)\]")
FIGURE = re.compile(r"(\d+(?:\.(\d+))?)(%?)")
MEASURED = re.compile(r"\d+\.\d+%?|\d+%")  # a number that no rule of a game has


def agrees(written, figure):
    """Says whether a number, as far as it is rounded, lies within the interval of a figure."""
    number, decimals, percent = written.groups("")
    scale, rounding = 100 if percent else 1, 10 ** -len(decimals) / 2
    low, high = sorted(scale * end * (-1 if figure["mean"] < 0 else 1) for end in (figure["low"], figure["high"]))
    return low - rounding <= float(number) <= high + rounding


def is_unconfirmed(entry):
    """Says whether the trained players bore a claim out, and a challenger that beats them could not tell."""
    retried = {retry["verdict"] for retry in entry.get("retries", ())}
    if "undecided" not in retried or "refuted" in retried:
        return False
    above, below = entry["claimed"]["above"], entry["claimed"]["below"]
    return (-math.inf if above is None else above) < entry["figure"]["mean"] < (math.inf if below is None else below)


def faults(page, entries):
    """Yields what no longer holds. `entries` has the JSON of each claim and part, by its id."""
    for words, name in CITATION.findall(page):
        entry, written = entries.get(name), FIGURE.search(words)
        if entry is None:
            yield f"“{words}” cites {name}, which is no claim."
        elif is_unconfirmed(entry) != ("†" in words):
            yield f"“{words}” must have a dagger just if a challenger leaves {name} undecided. {entry['sentence']}"
        elif entry["verdict"] != "supported" and not is_unconfirmed(entry):
            yield f"“{words}” rests on {name}, which no longer holds. {entry['sentence']}"
        elif written and not agrees(written, entry["figure"]):
            yield f"“{words}” is no longer the figure of {name}. {entry['sentence']}"
    for number in MEASURED.findall(CITATION.sub("", page)):
        yield f"“{number}” cites no claim."


def links(page, target):
    """Gives the definition of each reference, which leads to its claim on the `target` page."""
    names = dict.fromkeys(name for _, name in CITATION.findall(page))
    return [f"[{name}]: {target}#{name.partition('/')[0]}" for name in names]
