"""The geometry of a line chart, which chart.html.jinja renders as inline SVG without a script."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

Points = Sequence[tuple[int, float]]

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 760, 60, 500, 15, 275
_LEGEND_ROW_HEIGHT = 20
# Okabe and Ito's palette, which is safe for colour blindness. Further series repeat it with dashes.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASH_PATTERNS = ("none", "7 4", "2 3")


class Label(NamedTuple):
    """`text` at a position in SVG coordinates. For a data point, `text` is its tooltip."""

    x: float
    y: float
    text: str


class Series(NamedTuple):
    """One line of a chart, with its legend entry."""

    points: list[Label]
    legend: Label
    color: str
    dash_pattern: str


@dataclass(frozen=True)
class LineChart:
    """A chart in SVG coordinates. Each of `y_labels` also gets a horizontal grid line."""

    title: str
    x_labels: list[Label]
    y_labels: list[Label]
    series: list[Series]
    height: int
    width: int = _WIDTH
    plot_left: int = _LEFT
    plot_right: int = _RIGHT


def _create_linear_scale(low: float, high: float, start: int, end: int) -> Callable[[float], float]:
    """Return the function that maps values from `low` to `high` onto `start` to `end`."""
    if low == high:
        return lambda _: (start + end) / 2
    return lambda value: round(start + (value - low) / (high - low) * (end - start), 1)


def _compute_ticks(values: Sequence[float], min_step: float) -> list[float]:
    """Return ticks that enclose `values`, at 1, 2 or 5 times `min_step` times a power of 10."""
    low, high = min(values), max(values)
    steps = (min_step * factor * 10**power for power in count() for factor in (1, 2, 5))
    step = next(step for step in steps if high - low <= 7 * step)
    return [index * step for index in range(math.floor(low / step), math.ceil(high / step) + 1)]


def build_line_chart(
    title: str, x_title: str, points_by_name: Mapping[str, Points], is_logarithmic: bool = True
) -> LineChart:
    """Return a chart with one series of (count, score) points per entry of `points_by_name`.

    `x_title` labels the x axis, which has a logarithmic scale if `is_logarithmic`.
    """
    all_points = [point for points in points_by_name.values() for point in points]
    x_values = sorted({x for x, _ in all_points})
    x_ticks: Sequence[float] = x_values if is_logarithmic else _compute_ticks(x_values, 1)
    y_ticks = _compute_ticks([y for _, y in all_points], 0.001)
    transform: Callable[[float], float] = math.log if is_logarithmic else float
    scale_x = _create_linear_scale(
        transform(x_ticks[0]), transform(x_ticks[-1]), _LEFT + 20, _RIGHT - 20
    )
    scale_y = _create_linear_scale(y_ticks[0], y_ticks[-1], _BOTTOM, _TOP)
    x_labels = [Label((_LEFT + _RIGHT) / 2, _BOTTOM + 38, x_title)]
    x_labels += [Label(scale_x(transform(x)), _BOTTOM + 16, f"{x:,}") for x in x_ticks]
    y_labels = [Label(_LEFT - 8, scale_y(y), f"{y:g}") for y in y_ticks]
    series = []
    for index, (name, points) in enumerate(points_by_name.items()):
        cycle, color_index = divmod(index, len(_COLORS))
        markers = [
            Label(scale_x(transform(x)), scale_y(y), f"{name}: {y:.4f}") for x, y in sorted(points)
        ]
        legend = Label(_RIGHT + 52, _TOP + _LEGEND_ROW_HEIGHT * index, name)
        dash_pattern = _DASH_PATTERNS[cycle % len(_DASH_PATTERNS)]
        series.append(Series(markers, legend, _COLORS[color_index], dash_pattern))
    height = max(_BOTTOM + 50, _TOP + _LEGEND_ROW_HEIGHT * len(series))
    return LineChart(title, x_labels, y_labels, series, height)
