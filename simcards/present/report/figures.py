"""What a report is made of."""

from dataclasses import dataclass
from typing import Any

from simcards.present import text
from simcards.present.charts import Chart


@dataclass(frozen=True)
class Figure:
    key: str
    chart: Chart
    reading: str  # how to read it
    bots: str
    count: str

    def to_dict(self) -> dict[str, Any]:
        values = [
            {"label": point.label, "series": point.series, **point.estimate.to_dict()}
            | ({"verdict": point.verdict} if point.verdict else {})
            for point in self.chart.points
        ]
        about = {"key": self.key, "title": self.chart.title, "unit": self.chart.unit, "is_share": self.chart.percent}
        return about | {"reading": self.reading, "bots": self.bots, "count": self.count, "values": values}

    @property
    def rows(self) -> list[list[str]]:
        return [
            [
                ", ".join(filter(None, (point.label, point.series))),
                *text.mean_and_range(point.estimate, self.chart.percent),
                point.verdict,
            ]
            for point in self.chart.points
        ]


@dataclass(frozen=True)
class Section:
    question: str
    finding: str
    figures: list[Figure]
