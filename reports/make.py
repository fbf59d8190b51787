"""Makes everything else in this folder. `make reports` runs it."""

import tomllib
from pathlib import Path

import simcards
from simcards.analyses.report.report import USUAL_BOT, report_on, studies_of
from simcards.analyses.report.study import DEFAULT
from simcards.catalog.setup import make_setup
from simcards.commands.request import schedule_of

HERE = Path(__file__).parent
QUESTIONS = tomllib.loads((HERE / "questions.toml").read_text("utf-8"))
PICTURED, PICTURE = "bugami", ("scores", "openings", "tricks", "cards")  # the figures that the README shows


def claims_page():
    result = simcards.claims(plot=HERE / "claims.png", progress=True)
    entries = {entry["id"]: entry for entry in result.to_dict()}
    claims = [entry for name, entry in entries.items() if "/" not in name]
    lines = [
        "# Claims on trial",
        "",
        "Made by `make reports`. [How verdicts are reached](../docs/claims.md).",
        "Every verdict is about the bots that it names.",
        "",
    ]
    lines += ["| Claim | Verdict | What to take from it |", "| --- | --- | --- |"]
    for claim in claims:
        verdict = claim["verdict"] + " by this measure" * ("by this measure" in claim["sentence"])
        lesson = QUESTIONS["lessons"][claim["id"]][claim["verdict"]]
        lines.append(f"| [{claim['text']}](#{claim['id']}) | {verdict} | {lesson} |")
    lines += ["", "![Each estimate against its margin](claims.png)"]
    for claim in claims:
        source = f" ({claim['source']})" if claim["source"] else ""
        lines += [
            "",
            f"## {claim['id']}",
            "",
            f"“{claim['text']}”{source}: **{claim['verdict']}**. Repeat it with `{claim['command']}`.",
            "",
        ]
        parts = [entries[name] for name in claim.get("parts", [claim["id"]])]
        for part in [part for part in parts if len(part.get("across", ())) != 1 or "parts" in part] or [claim]:
            name = f"`{part['id'].partition('/')[2]}`: " if part is not claim else ""
            lines.append(
                f"- {name}{part['sentence']}"
                + (f" See it: `{part['counterexample']}`" if part["counterexample"] else "")
            )
    (HERE / "claims.md").write_text("\n".join(lines) + "\n", "utf-8")
    return len(claims)


def comparisons():
    lines = []
    for name, asked in QUESTIONS["comparisons"].items():
        question = asked.pop("question")
        result = simcards.compare(**asked, plot=HERE / f"compare/{name}.png", progress=True)
        (HERE / f"compare/{name}.txt").write_text(f"{result}\n", "utf-8")
        lines += [f"### {question}", "", *(f"- {finding}" for finding in result.to_dict()["findings"]), ""]
        lines += [f"![{question}](compare/{name}.png)", "", f"[All the numbers](compare/{name}.txt)", ""]
    return lines


def games():
    """The overview is made from the very games that the pages were."""
    schedule, lines = schedule_of({"progress": True}), []
    setups = [make_setup(game, unit=None) for game in simcards.games().table["name"]]
    studies = studies_of(setups, schedule, DEFAULT, start=0, bot=USUAL_BOT)
    for study in studies:
        game, report = study.setup.game, report_on([study], schedule, {}, all_games=False)
        (HERE / f"{game}.html").write_text(report.to_html(), "utf-8")
        if game == PICTURED:
            report.figures(*PICTURE).plot(HERE / f"{game}.png")
        findings = [f"- **{finding.replace('? ', '?** ', 1)}" for finding in report.findings]
        lines += [f"### [{study.setup.title}]({game}.html)", "", *findings, ""]
    overview = report_on(studies, schedule, {}, all_games=True).plot(HERE / "overview.png")
    (HERE / "overview.html").write_text(overview.to_html(), "utf-8")
    return lines


def main():
    claim_count = claims_page()
    lines = [
        "# Reports",
        "",
        "Made by `make reports`, with seed 0. Brackets and lines are 95% intervals.",
        "The docs say [how to read a report](../docs/reports.md), and define [its measures](../docs/measures.md).",
        "A git host shows the HTML pages as source: download one to read it.",
        "",
        "## [Claims on trial](claims.md)",
        "",
        f"Is it true that the Fun round has no strategy? That and {claim_count - 1} more.",
        "",
        "## [All games side by side](overview.html)",
        "",
        "![The games side by side](overview.png)",
        "",
        "## Each game",
        "",
        "Each page also has tips on how to play, what makes a good hand, and pictures like these.",
        "",
        f"![Scores, bids, tricks and cards in Bugami]({PICTURED}.png)",
        "",
        *games(),
        "## Rule changes",
        "",
        "All seats are `heuristic` unless said. Changes are from the first variant.",
        "",
        *comparisons(),
    ]
    (HERE / "README.md").write_text("\n".join(lines), "utf-8")


if __name__ == "__main__":
    main()
