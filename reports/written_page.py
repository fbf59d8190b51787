"""Checks a written page against the claims that it cites.

The page cites a claim, or a part of one, as a Markdown reference: `[16%][misere-bids/4]`. A number in the first
brackets is that claim's figure with the trained players, without its sign. A dagger there says that a challenger left
the claim undecided. `[18%][misere-bids/4/again]` cites the challenger's figure, which the page must do if that is not
as claimed.
"""

import math
import re

CITATION = re.compile(r"\[([^][]+)\]\[([^][]+)\]")
FIGURE = re.compile(r"(\d+(?:\.(\d+))?)(%?)")
AGAIN = "/again"
MEASURED = re.compile(r"\d+\.\d+%?|\d+%")  # a number that no rule of a game has


def agrees(written, figure):
    """Says whether a number, as far as it is rounded, lies within the interval of a figure."""
    number, decimals, percent = written.groups("")
    scale, rounding = 100 if percent else 1, 10 ** -len(decimals) / 2
    low, high = sorted(scale * end * (-1 if figure["mean"] < 0 else 1) for end in (figure["low"], figure["high"]))
    return low - rounding <= float(number) <= high + rounding


def is_as_claimed(figure, entry):
    above, below = entry["claimed"]["above"], entry["claimed"]["below"]
    return (-math.inf if above is None else above) < figure["mean"] < (math.inf if below is None else below)


def fault_of(words, name, entries, cited):
    """Says what is wrong with one citation, if anything is."""
    entry, written = entries.get(name.removesuffix(AGAIN)), FIGURE.search(words)
    retry = next(iter(entry.get("retries", ())), None) if entry else None
    if entry is None or (name.endswith(AGAIN) and not retry):
        return f"cites {name}, which is no claim."
    figure = retry["first_figure"] if retry else entry["figure"]
    is_left_open = bool(retry) and retry["verdict"] == "undecided" and not retry["holds"]
    is_unconfirmed = is_left_open and is_as_claimed(figure, entry)
    if name.endswith(AGAIN):
        figure = retry["figure"]
    elif is_unconfirmed != ("†" in words):
        return f"must have a dagger just if a challenger leaves {name} undecided. {entry['sentence']}"
    elif entry["verdict"] != "supported" and not is_unconfirmed:
        return f"rests on {name}, which no longer holds. {entry['sentence']}"
    elif retry and not is_as_claimed(retry["figure"], entry) and name + AGAIN not in cited:
        return f"needs the challenger's figure beside it. {entry['sentence']}"
    if written and not agrees(written, figure):
        return f"is no longer the figure of {name}, which is {figure['mean']:.3g}."
    return None


def faults(page, entries):
    """Yields what no longer holds. `entries` has the JSON of each claim and part, by its id."""
    citations = CITATION.findall(page)
    cited = {name for _, name in citations}
    for words, name in citations:
        if fault := fault_of(words, name, entries, cited):
            yield f"“{words}” {fault}"
    for number in MEASURED.findall(CITATION.sub("", page)):
        yield f"“{number}” cites no claim."


def links(page, target):
    """Gives the definition of each reference, which leads to its claim on the `target` page."""
    names = dict.fromkeys(name for _, name in CITATION.findall(page))
    return [f"[{name}]: {target}#{name.partition('/')[0]}" for name in names]
