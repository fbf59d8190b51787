"""The docs against the product, and the shape of the code."""

import re
import shlex
import shutil
import subprocess
import sys

from conftest import ROOT

import simcards
import simcards.plugin

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("reports/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_a_warm_start_imports_nothing_heavy():
    simcards.simulate("hearts", deals=1000)
    code = "import sys, simcards; str(simcards.simulate('hearts', deals=1000)); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "polars", "matplotlib", "scipy"} & set(loaded)


def test_the_rules_page_is_current():
    made = subprocess.check_output([sys.executable, ROOT / "docs/make_rules.py"], text=True)
    assert made == (ROOT / "docs/rules.md").read_text(), "run `make docs`"


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text()):
            assert (page.parent / link).exists(), (page, link)


def test_every_public_name_is_in_the_docs():
    for module, page in ((simcards, "library.md"), (simcards.plugin, "plugins.md")):
        words = set(re.findall(r"\w+", (ROOT / "docs" / page).read_text()))
        assert set(module.__all__) <= words


def test_the_commands_of_the_readme(cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^simcards (.*)", "".join(blocks("README.md", "sh")), re.MULTILINE)
    assert len(commands) >= 5
    for command in commands:
        assert cli(*shlex.split(command, comments=True)).status == 0, command


def test_the_examples_of_the_docs(tmp_path, capsys):
    exec(blocks("docs/library.md", "python")[0], {})
    assert "win_share" in capsys.readouterr().out
    (tmp_path / "c.toml").write_text(blocks("docs/claims.md", "toml")[0])
    assert simcards.claims(tmp_path / "c.toml", deals=5000).verdicts["verdict"].to_list()[1:] == ["supported"] * 4
    (tmp_path / "p.py").write_text(blocks("docs/plugins.md", "python")[0])
    assert simcards.verify("clean-sweep", plugins=tmp_path / "p.py", deals=50).passed
