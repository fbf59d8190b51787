"""Plots do not depend on the user's settings, and users' text cannot break one."""

import math
import warnings
from xml.etree import ElementTree

import matplotlib

from simcards.present.axes import bar_edges
from simcards.present.charts import Chart, HeatMap, Histogram, Point
from simcards.present.drawing import figure_of, picture
from simcards.stats.estimates import Estimate

ESTIMATE = Estimate(1, 0, 2)


def chart(text):
    return Chart(text, text, (Point(text, ESTIMATE, text), Point(text, ESTIMATE, "other")))


def test_text_stays_text_in_an_svg():
    text = "_a\x01\udcff <b> $x^$"
    charts = [chart(text), HeatMap(text, text, {(text, text): ESTIMATE})]
    charts.append(Histogram(text, text, {text: {1: 1}, "other": {2: 1}}))
    shown = list(ElementTree.fromstring(picture(charts, "svg", text)).itertext())
    assert shown.count("_a�� <b> $x^$") == 12  # four in each chart but the histogram, which has three, and the caption


def test_the_users_settings_change_nothing_and_are_kept():
    usual = picture([chart("a")], "png")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "red", "savefig.bbox": "tight"}):
        assert picture([chart("a")], "png") == usual
        assert matplotlib.rcParams["text.usetex"]


def test_a_character_that_no_font_has_is_told_of_once(caplog):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        picture([chart("a \U00030000")], "svg")
        picture([chart("♠ ⌒")], "png")  # the second is not in the usual font, but in another of matplotlib's
        assert not [record for record in caplog.records if record.name == "simcards"]
        picture([chart("a \U00030000")], "png")
    assert caplog.text.count("No installed font has") == 1


def test_an_interval_without_an_end_runs_to_the_edge():
    points = (Point("open", Estimate(1, -3, math.inf)), Point("closed", ESTIMATE))
    (axes,) = figure_of([Chart("", "", points)]).axes
    left, right = axes.get_xlim()
    assert left <= -3
    assert [-3, right] in [list(line.get_xdata()) for line in axes.lines]


def test_each_bar_spans_equally_many_possible_values():
    assert list(bar_edges({-10, 0, 30})) == [-15, -5, 5, 15, 25, 35]
    assert list(bar_edges({7})) == [6.5, 7.5]
    edges = bar_edges(set(range(100)))
    assert list(edges) == [place - 0.5 for place in range(0, 101, 2)]


def test_the_figure_has_shares_for_bars_and_a_figure_in_each_known_cell():
    cells = {("$x^$", "c"): Estimate(0.251, 0.24, 0.26), ("b", "d"): Estimate(0.5, 0.49, 0.51)}
    grid = HeatMap("", "", cells, percent=True)
    figure = figure_of([Histogram("", "", {"": {0: 1, 1: 3}}), grid])
    bars, heat = figure.axes
    assert [bar.get_height() for bar in bars.patches] == [25, 75]
    assert {text.get_position(): text.get_text() for text in heat.texts} == {(0, 0): "25", (1, 1): "50"}
    assert figure._repr_png_().startswith(b"\x89PNG")  # outside our style, where "$x^$" would be bad mathematics
