"""The check of the written page in reports/."""

import runpy
import tomllib

import pytest
from conftest import ROOT

CHECK = runpy.run_path(str(ROOT / "reports/written_page.py"))
ENTRIES = {
    "share": {"verdict": "supported", "figure": {"mean": 0.162, "low": 0.158, "high": 0.166}, "sentence": ""},
    "loss": {"verdict": "supported", "figure": {"mean": -0.33, "low": -0.41, "high": -0.26}, "sentence": ""},
    "lost": {"verdict": "undecided", "figure": {"mean": 2, "low": 1, "high": 3}, "sentence": ""},
}
RETRY = {"verdict": "undecided", "holds": False, "figure": ENTRIES["lost"]["figure"]}
RETRIED = {"retries": [RETRY | {"first_figure": {"mean": 2.5, "low": 2.4, "high": 2.6}}]}
ENTRIES["unconfirmed"] = ENTRIES["lost"] | RETRIED | {"claimed": {"above": 1, "below": None}}
ENTRIES["doubtful"] = ENTRIES["lost"] | RETRIED | {"claimed": {"above": 2.2, "below": None}}
ENTRIES["contrary"] = ENTRIES["lost"] | RETRIED | {"claimed": {"above": None, "below": 0}}


@pytest.mark.parametrize(
    ("page", "fault"),
    [
        ("Of 100 hands, [16%][share] or [16.5%][share] cost [0.3][loss], [as said][loss]. [Link](a.md)", None),
        ("[18%][share]", "no longer the figure"),
        ("[16.7%][share]", "no longer the figure"),
        ("[16][share]", "no longer the figure"),
        ("[0.2][loss]", "no longer the figure"),
        ("[it pays][lost]", "no longer holds"),
        ("[2.5†][unconfirmed]", None),
        ("[2.0†][unconfirmed]", "no longer the figure"),
        ("[2.5†][doubtful]", "needs the challenger's figure"),
        ("[2.5†][doubtful], or [2.0][doubtful/again]", None),
        ("[4][doubtful/again]", "no longer the figure"),
        ("[16%][share/again]", "is no claim"),
        ("[2][unconfirmed]", "dagger"),
        ("[16%†][share]", "dagger"),
        ("[2][contrary]", "no longer holds"),
        ("[16%][other]", "is no claim"),
        ("in 16% of deals", "cites no claim"),
    ],
)
def test_a_page_is_held_to_its_claims(page, fault):
    found = list(CHECK["faults"](page, ENTRIES))
    assert [fault in one for one in found] == [True] if fault else not found


def test_the_page_cites_every_experiment():
    claims = tomllib.loads((ROOT / "reports/findings.toml").read_text("utf-8"))["claim"]
    names = {
        f"{claim['id']}/{part['name']}" if part else claim["id"] for claim in claims for part in claim.get("part", [{}])
    }
    page = (ROOT / "reports/README.md").read_text("utf-8")
    assert {name.removesuffix("/again") for _, name in CHECK["CITATION"].findall(page)} == names
