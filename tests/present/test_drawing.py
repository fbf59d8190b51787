"""Plots do not depend on the user's settings, and users' text cannot break one."""

import warnings
from xml.etree import ElementTree

import matplotlib

from simcards.present.charts import Chart, CrossTable, Point
from simcards.present.drawing import picture
from simcards.stats.estimates import Estimate

ESTIMATE = Estimate(1, 0, 2)


def chart(text):
    return Chart(text, text, (Point(text, ESTIMATE, text), Point(text, ESTIMATE, "other")))


def test_text_stays_text_in_an_svg():
    text = "_a\x01\udcff <b> $x^$"
    charts = [chart(text), CrossTable(text, text, (text,), {(text, text): ESTIMATE})]
    shown = list(ElementTree.fromstring(picture(charts, "svg", text)).itertext())
    assert shown.count("_a�� <b> $x^$") == 9  # four in each chart, its legend among them, and the caption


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
        picture([chart("a \U0003fffd")], "png")
    assert caplog.text.count("No installed font has") == 1
