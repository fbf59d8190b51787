"""Results in a notebook."""

import base64
import re
from xml.etree import ElementTree

import pytest

import simcards
from simcards.present.blocks import Group, Heading, Preformatted, Table, as_html, as_text

HOSTILE = "<script>alert(1)</script> & $x$"


def parsed(html):
    return ElementTree.fromstring(re.sub(r"(<img [^>]*)>", r"\1/>", html))


@pytest.mark.slow
def test_a_result_shows_its_tables_and_its_plot():
    result = simcards.duel("hearts", hero="heuristic", deals=20, by=f"'{HOSTILE}'")
    page = parsed(result._repr_html_())
    assert [child.tag for child in page] == ["p", "p", "table", "p", "table", "p", "p", "img"]
    assert " ".join(page.itertext()).split() == str(result).split()
    assert page[2].find("tbody/tr/td").text == HOSTILE
    assert base64.b64decode(page[-1].get("src").partition(",")[2]).startswith(b"\x89PNG")


def test_results_without_a_plot_lose_no_word():
    for result in (simcards.games(), simcards.rules("hearts"), simcards.bots(), simcards.replay("hearts", deals=2)):
        assert " ".join(parsed(result._repr_html_()).itertext()).split() == str(result).split()


def test_blocks_render_as_text_and_as_html():
    table = Table(["n"], [[1]])
    blocks = [Heading(HOSTILE), "", Group(HOSTILE, "", table), Group(), Preformatted("a  b")]
    assert as_text(blocks) == f"{HOSTILE}\n\n{HOSTILE}\nn\n1\n\na  b"
    shown = [(child.tag, "".join(child.itertext())) for child in parsed(as_html(blocks))]
    assert shown == [("h4", HOSTILE), ("p", HOSTILE), ("table", "n1"), ("pre", "a  b")]


def test_plot_without_a_path_gives_the_figure():
    from matplotlib.figure import Figure

    result = simcards.duel("hearts", hero="heuristic", deals=20)
    assert isinstance(result.plot(), Figure)
    assert result.plot(None) is result


def test_the_list_of_games_is_a_table():
    assert len(parsed(simcards.games()._repr_html_()).findall("table/tbody/tr")) == len(simcards.games().table)
