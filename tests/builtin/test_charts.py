from xml.etree import ElementTree

import pytest

from deskwork import ToolError
from deskwork.tools.builtin.charts import chart


def drawn(svg, tag):
    return ElementTree.fromstring(svg).findall(f"{{http://www.w3.org/2000/svg}}{tag}")


def test_bars_are_to_scale_and_a_negative_one_points_left():
    _, gain, loss = drawn(chart("bar", ["a", "b"], {"sales": [200, -50]}), "rect")
    assert float(gain.get("width")) == pytest.approx(4 * float(loss.get("width")), abs=0.5)
    assert float(loss.get("x")) + float(loss.get("width")) == pytest.approx(float(gain.get("x")), abs=0.1)


def test_a_comparison_has_a_legend_and_every_figure():
    svg = chart("bar", ["华东"], {"11月": [12040.5], "10月": [9000]}, title="销售额")
    assert [text.text for text in drawn(svg, "text")] == ["销售额", "11月", "10月", "华东", "12,041", "9,000"]


def test_a_missing_value_is_a_gap_in_the_line():
    svg = chart("line", list("abcd"), {"sales": [1, 2, None, -4]})
    assert [letter for letter in drawn(svg, "path")[-1].get("d") if letter.isalpha()] == ["M", "L", "M"]
    first, second, last = (float(point.get("cy")) for point in drawn(svg, "circle"))
    assert last - first == pytest.approx(5 * (first - second), abs=0.5)


@pytest.mark.parametrize("kind", ["bar", "line"])
@pytest.mark.parametrize("value", [0, None, -3, 1e-7, 1e18])
def test_labels_stay_text_whatever_the_value(kind, value):
    svg = chart(kind, ["<b>&\0"], {'"><script>': [value]})
    assert "<b>& " in [text.text for text in drawn(svg, "text")]
    assert "<script" not in svg


def test_a_series_of_the_wrong_length_is_refused():
    with pytest.raises(ToolError, match="'sales' has 1 values for 2 labels"):
        chart("line", ["a", "b"], {"sales": [1]})
