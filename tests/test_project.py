"""The docs against the product, and the shape of the project."""

import io
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

import simcards
import simcards.plugin
from simcards.support.cache import source_digest

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("reports/*.md")]


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def test_a_warm_start_imports_nothing_heavy():
    simcards.simulate("hearts", deals=1000)
    code = "import sys, simcards; str(simcards.simulate('hearts', deals=1000)); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "simcards.scheduler.play" in loaded
    assert not {"numba", "polars", "matplotlib", "scipy"} & set(loaded)


def test_a_missing_source_folder_cannot_leave_the_cache_stale():
    with pytest.raises(AssertionError, match="no source"):
        source_digest("model", "moved-away")


@pytest.mark.slow
def test_the_benchmarks_import():
    """All but `referee`, which needs OpenSpiel."""
    names = ", ".join(path.stem for path in ROOT.glob("benchmarks/*.py") if path.stem != "referee")
    code = f"import {names}; print(speed.GAMES[0])"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "benchmarks", text=True) == "collusion\n"


def test_every_public_function_is_benchmarked():
    cases = runpy.run_path(str(ROOT / "benchmarks/cases.py"))["CASES"]
    functions = {name for name in simcards.__all__ if name.islower() and name != "envs"}
    functions |= {f"envs.{name}" for name in simcards.envs.__all__}
    assert functions - {name.split()[0] for name in cases} == set()


def test_the_rules_page_is_current():
    made = subprocess.check_output([sys.executable, "-X", "utf8", ROOT / "docs/make_rules.py"], encoding="utf-8")
    assert made == text_of("docs/rules.md"), "run `make docs`"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", text_of("README.md")))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_manual_stays_short():
    assert len(list(ROOT.glob("docs/*.md"))) <= 18
    assert 0 < len(re.findall(r"^\| [a-z]", text_of("docs/glossary.md"), re.MULTILINE)) <= 25


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`(\w+/[\w/]+\.py)`", text_of("docs/architecture.md"))
    assert len(paths) > 10
    assert [path for path in paths if "NAME" not in path and not (ROOT / "simcards" / path).exists()] == []


@pytest.mark.parametrize(("module", "pages"), [(simcards, "library.md"), (simcards.plugin, "plugin*.md")])
def test_every_public_name_is_in_the_docs_as_code(module, pages):
    prose = re.sub(r"```.*?```", "", "".join(map(text_of, ROOT.glob(f"docs/{pages}"))), flags=re.DOTALL)
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", prose))))
    assert set(module.__all__) - named == set()


@pytest.mark.slow
@pytest.mark.usefixtures("as_users_run_it", "briefly_audited")
def test_the_commands_of_the_readme(cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^simcards (.*)", "".join(blocks("README.md", "sh")), re.MULTILINE)
    assert len(commands) >= 5
    for command in commands:
        arguments = shlex.split(command, comments=True)
        ran = cli(*arguments)
        assert (ran.status, len(ran.out) > 100) == (0, True), command
        for flag in {"--plot", "--out"} & set(arguments):
            assert (tmp_path / arguments[arguments.index(flag) + 1]).stat().st_size > 10_000


@pytest.mark.parametrize("page", ["README.md", "docs/questions.md", "docs/measures.md"])
@pytest.mark.slow
@pytest.mark.usefixtures("as_users_run_it")
def test_the_output_that_a_page_shows_is_real(cli, page):
    shown = re.findall(r"^\$ simcards (.*?)\n(.*?)```", text_of(page), re.DOTALL | re.MULTILINE)
    assert shown
    for command, output in shown:
        printed = cli(*shlex.split(command)).out
        assert all(part in printed for part in output.split("…\n"))


def test_the_examples_of_a_record_and_a_position():
    record, position = map(json.loads, blocks("docs/formats.md", "json"))
    assert "unfinished: after 5 moves" in str(simcards.check(record))
    assert sorted(simcards.advise(position, bot="mc:10").values["move"]) == ["2S", "3H", "JC"]


@pytest.mark.slow
@pytest.mark.usefixtures("as_users_run_it")
def test_the_example_of_the_library(capsys):
    exec(blocks("docs/library.md", "python")[0], {})
    printed = capsys.readouterr().out.splitlines()
    mean, low, high = map(float, printed[-1].split())
    assert 0 < low < mean < high
    assert any("misere" in line for line in printed)


@pytest.mark.slow
@pytest.mark.usefixtures("as_users_run_it")
def test_the_examples_for_researchers(capsys):
    program = {"simcards": simcards}
    exec("".join(blocks("docs/library.md", "python")[1:]), program)
    assert len(program["points"]) == 10 * 256
    assert -26 < float(capsys.readouterr().out.split()[-1]) < -6.5
    assert simcards.duel("hearts", hero=program["ducker"], field="random", deals=300).edge.low > 0


@pytest.mark.slow
@pytest.mark.usefixtures("as_users_run_it")
def test_the_examples_for_players(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^simcards (.*)", "".join(blocks("docs/playing.md", "sh")), re.MULTILINE):
        monkeypatch.setattr(sys, "stdin", io.StringIO("1\nhint\n1\nundo\nquit\n"))
        ran = cli(*shlex.split(command, comments=True))
        assert (ran.status, len(ran.out) > 100) == (0, True), command
    (shown,) = blocks("docs/playing.md", "console")
    command, _, screen = shown.partition("\n")
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(re.findall(r"^> (.*)", screen, re.MULTILINE))))
    assert screen in cli(*shlex.split(command)[2:]).out


@pytest.mark.slow
@pytest.mark.usefixtures("as_users_run_it")
def test_the_example_of_a_claims_file(tmp_path):
    (tmp_path / "c.toml").write_text(blocks("docs/claims.md", "toml")[0], "utf-8")
    verdicts = simcards.claims(tmp_path / "c.toml", deals=20_000).verdicts["verdict"]
    assert verdicts.to_list() == ["supported"] * 5


def test_the_other_examples_of_claims(tmp_path, capsys):
    (tmp_path / "c.toml").write_text(blocks("docs/claims.md", "toml")[1], "utf-8")
    assert "its placebo" in str(simcards.claims(tmp_path / "c.toml", deals=500))
    exec(blocks("docs/claims.md", "python")[0], {})
    assert "bots=heuristic" in capsys.readouterr().out
