"""Makes everything else in this folder. `make reports` runs it."""

from pathlib import Path

import simcards

HERE = Path(__file__).parent

# Each question, and the arguments of `compare` that answer it.
COMPARISONS = {
    "mismatch-rank-pair": ("Mismatch: the book's 10 for a pair of a rank, or the site's 20?", "mismatch", {"rank_pair": [10, 20]}, {"deals": 1_000_000}),
    "gooseberry-winner": ("Gooseberry Fool: the book's winner, or the site's?", "gooseberry", {"winner": ["odd-out", "middle"]}, {"matches": 200_000}),
    "bugami-players": ("Bugami: how many players?", "bugami", {"players": [4, 3, 5, 6, 7]}, {"deals": 500_000}),
    "bugami-jokers": ("Bugami: what do Jokers do?", "bugami", {"jokers": [0, 1, 2, 3, 4]}, {"deals": 500_000}),
    "bugami-shotgun": ("Bugami: what does the shotgun wedding do?", "bugami", {"shotgun": [False, True]}, {"deals": 1_000_000}),
    "nogas-ace": ("Nogas: which Ace rule for Fun?", "nogas", {"ace": ["chain", "once", "forced", "off"]}, {"deals": 1_000_000, "rules": {"contract": "fun"}}),
    "nogas-players": ("Nogas: three players or four?", "nogas", {"players": [4, 3]}, {"matches": 200_000}),
    "mismatch-seats": ("Mismatch: does any option even out the seats of a deal?", "mismatch", {"rank_pair": [10, 0, 20, 40], "double_runs": [False, True]}, {"deals": 500_000}),
    "mismatch-seats-random": ("Mismatch: and among random players?", "mismatch", {"rank_pair": [10, 0, 20, 40], "double_runs": [False, True]}, {"deals": 1_000_000, "bots": "random"}),
    "mismatch-match-deals": ("Mismatch: does a fixed number of deals even out a match?", "mismatch", {"match_deals": [0, 1, 2, 4, 8]}, {"matches": 200_000}),
}  # fmt: skip

# What a player should take from a claim. Each holds for one verdict only, so a changed verdict stops this script.
LESSONS = {}


def claims_page():
    result = simcards.claims(plot=HERE / "claims.png", progress=True)
    entries = {entry["id"]: entry for entry in result.to_dict()}
    claims = [entry for name, entry in entries.items() if "/" not in name]
    lines = ["# Claims on trial", "", "Made by `make reports`. [How verdicts are reached](../docs/claims.md). Every verdict is about the bots that it names.", ""]
    lines += ["| Claim | Verdict | What to take from it |", "| --- | --- | --- |"]
    for claim in claims:
        verdict = claim["verdict"] + " by this measure" * ("by this measure" in claim["sentence"])
        lines.append(f"| [{claim['text']}](#{claim['id']}) | {verdict} | {LESSONS[claim['id'], claim['verdict']]} |")
    lines += ["", "![Each estimate against its margin](claims.png)"]
    for claim in claims:
        source = f" ({claim['source']})" if claim["source"] else ""
        lines += ["", f"## {claim['id']}", "", f"“{claim['text']}”{source}: **{claim['verdict']}**. Repeat it with `{claim['command']}`.", ""]
        for part in (entries[name] for name in claim.get("parts", [claim["id"]])):
            name = f"`{part['id'].partition('/')[2]}`: " if "parts" in claim else ""
            lines.append(f"- {name}{part['sentence']}" + (f" See it: `{part['counterexample']}`" if part["counterexample"] else ""))
    (HERE / "claims.md").write_text("\n".join(lines) + "\n", "utf-8")


def comparisons():
    lines = []
    for name, (question, game, vary, flags) in COMPARISONS.items():
        result = simcards.compare(game, vary=vary, plot=HERE / f"compare/{name}.png", progress=True, **flags)
        (HERE / f"compare/{name}.txt").write_text(f"{result}\n", "utf-8")
        lines += [f"### {question}", "", *(f"- {finding}" for finding in result.to_dict()["findings"]), ""]
        lines += [f"![{question}](compare/{name}.png)", "", f"[All the numbers](compare/{name}.txt)", ""]
    return lines


def games():
    lines = []
    for game, title in simcards.games().table.select("name", "title").iter_rows():
        findings = simcards.report(game, out=HERE / f"{game}.html", progress=True).findings
        lines += [f"### [{title}]({game}.html)", "", *(f"- **{finding.replace('? ', '?** ', 1)}" for finding in findings), ""]
    return lines


def main():
    claims_page()
    simcards.report(all=True, out=HERE / "overview.html", plot=HERE / "overview.png", progress=True)
    lines = [
        "# Reports",
        "",
        "Made by `make reports`, with seed 0. Brackets and lines are 95% intervals, and [the measures](../docs/measures.md)",
        "have their own page. A git host shows the HTML pages as source: download one to read it.",
        "",
        "## [Claims on trial](claims.md)",
        "",
        "Is it true that the Fun round has no strategy? That and seventeen more.",
        "",
        "## [All games side by side](overview.html)",
        "",
        "![The games side by side](overview.png)",
        "",
        "## Each game",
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
