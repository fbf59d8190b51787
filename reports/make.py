"""Measures all that this folder shows, and checks what is written about it. `make reports` runs it.

python reports/make.py [findings] [claims] [comparisons] [games]

Each part makes its own files, and the lines of README.md between `<!-- PART -->` and `<!-- end -->`. The rest of
README.md is written by hand. The run stops with status 1 after a part that shows some written words to be untrue.
"""

import os
import re
import sys
import tomllib
from pathlib import Path

import written_page
from yardstick import write_yardstick

import simcards
from simcards.analyses.report.report import USUAL_BOT, report_on, studies_of
from simcards.analyses.report.study import DEFAULT
from simcards.catalog.setup import make_setup
from simcards.commands.request import schedule_of

HERE = Path("reports")  # from the project's root, as the commands on the pages have it
PICTURED, PICTURE = "bugami", ("scores", "openings", "tricks", "cards")  # the figures that the project's README shows


def read(name):
    return (HERE / name).read_text("utf-8")


def write(name, lines):
    (HERE / name).write_text("\n".join(lines) + "\n", "utf-8")


def questions(kind):
    return tomllib.loads(read("questions.toml"))[kind]


def table(head, rows):
    return [f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *rows)]


def fill_in(part, lines):
    """Replaces a part's lines of README.md."""
    before, _, rest = read("README.md").partition(f"<!-- {part} -->")
    after = rest[rest.index("<!-- end -->") :].rstrip()
    write("README.md", [f"{before}<!-- {part} -->", "", *lines, "", after])


def stop_at(faults):
    if faults := list(faults):
        sys.exit("\n".join(["What is written no longer holds:", *faults]))


def trials(title, result):
    """Gives a page with each claim as `simcards claims` prints it, under a heading that can be linked to."""
    lines = [f"# {title}", "", "Made by `make reports`. The docs say [how verdicts are reached](../docs/claims.md)."]
    for printed in re.split(r"\n+(?=\S)", str(result)):  # all but a claim's first line are indented
        lines += ["", f"## {printed.partition(':')[0]}", "", "```", printed, "```"]
    return lines


def findings():
    result = simcards.claims(HERE / "findings.toml", plugin=HERE / "variants.py", progress=True)
    write("findings.md", trials("The experiments behind what we found", result))
    page = read("README.md").partition("<!--")[0]
    fill_in("findings", written_page.links(page, "findings.md"))
    stop_at(written_page.faults(page, {entry["id"]: entry for entry in result.to_dict()}))


def claims():
    result = simcards.claims(plot=HERE / "claims.png", progress=True)
    write("claims.md", [*trials("Claims on trial", result), "", "![Each figure against its margin](claims.png)"])
    lessons, rows, faults = questions("lessons"), [], []
    for claim in (entry for entry in result.to_dict() if "/" not in entry["id"]):
        name, verdict = claim["id"], claim["verdict"]
        lesson = lessons.get(name, {}).get(verdict, "")
        if not lesson:
            faults.append(f"questions.toml has no lesson for {name}.{verdict}. {claim['sentence']}")
        hedge = " by this measure" if "by this measure" in claim["sentence"] else ""
        rows.append([f"[{claim['text']}](claims.md#{name})", verdict + hedge, lesson])
    fill_in("claims", table(["Claim", "Verdict", "What to take from it"], rows))
    stop_at(faults)


def comparisons():
    rows = []
    for name, asked in questions("comparisons").items():
        question = asked.pop("question")
        result = simcards.compare(**asked, plot=HERE / f"compare/{name}.png", progress=True)
        write(f"compare/{name}.txt", [str(result)])
        rows.append([question, f"`{asked['bots']}`", f"[table](compare/{name}.txt), [plot](compare/{name}.png)"])
    fill_in("comparisons", table(["Question", "Players", "Answer"], rows))


def games():
    """The overview is made from the very games that the pages were."""
    schedule, rows = schedule_of({"progress": True}), []
    setups = [make_setup(game, unit=None) for game in simcards.games().table["name"]]
    studies = studies_of(setups, schedule, DEFAULT, start=0, bot=USUAL_BOT)
    write_yardstick(studies)
    for study in studies:
        game, report = study.setup.game, report_on([study], schedule, {}, all_games=False)
        write(f"{game}.html", [report.to_html()])
        if game == PICTURED:
            report.figures(*PICTURE).plot(HERE / f"{game}.png")
        fairness = report.findings[0].partition("? ")[2]
        rows.append([f"[{study.setup.title}]({game}.html)", fairness, " ".join(report.warnings)])
    overview = report_on(studies, schedule, {}, all_games=True).plot(HERE / "overview.png")
    write("overview.html", [overview.to_html()])
    fill_in("games", table(["Report", "Is it fair?", "Warnings"], rows))


PARTS = {part.__name__: part for part in (findings, claims, comparisons, games)}

if __name__ == "__main__":
    wanted = sys.argv[1:] or list(PARTS)
    if unknown := set(wanted) - set(PARTS):
        sys.exit(f"there is no part {', '.join(sorted(unknown))}; choose from {', '.join(PARTS)}")
    os.chdir(Path(__file__).resolve().parents[1])
    for name in wanted:
        PARTS[name]()
