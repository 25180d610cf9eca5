"""The parts that a report is made of. The template lays them out, and knows nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from wildact.evaluation.bootstrap import Estimate


@dataclass(frozen=True)
class Number:
    """A figure in the unit that is shown, with its 95% interval if it has one."""

    value: float
    low: float | None = None
    high: float | None = None
    digits: int = 0
    unit: Literal["", "%", "points"] = ""

    def __str__(self) -> str:
        return self._text(self.value)

    @property
    def interval(self) -> str:
        if self.low is None or self.high is None:
            return ""
        return f"{self._text(self.low)} to {self._text(self.high)}"

    def _text(self, value: float) -> str:
        sign = "+" if self.unit == "points" and round(value, self.digits) else ""
        return f"{value:{sign}z,.{self.digits}f}".replace("-", "−")


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a recording, which a click plays."""

    clip: str
    start: float
    end: float

    def __str__(self) -> str:
        return f"{clock(self.start)} to {clock(self.end)}"


Cell = str | Number | Excerpt | None
Style = Literal["plain", "bars", "shaded", "totalled"]


def percent(share: Estimate | None, unit: Literal["%", "points"] = "%") -> Number | None:
    if share is None:
        return None
    low, high = (None if end is None else 100 * end for end in (share.low, share.high))
    return Number(100 * share.value, low, high, 1, unit)


def decimal(score: Estimate | None, digits: int) -> Number | None:
    return None if score is None else Number(score.value, score.low, score.high, digits)


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{count:,.0f} {noun if round(count) == 1 else plural or noun + 's'}"


@dataclass(frozen=True)
class Table:
    """`name` names the CSV file, which has every row; the page shows the first `shown` of them.

    A line break in a heading starts its smaller second line.
    """

    kind: ClassVar[str] = "table"
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    style: Style = "plain"
    shown: int = 150

    def numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Number) for row in self.rows)

    @property
    def reach(self) -> float:
        """The largest end of any interval, which sets the scale of bars for differences."""
        numbers = [cell for row in self.rows for cell in row if isinstance(cell, Number)]
        return max((abs(end or 0) for n in numbers for end in (n.low, n.high)), default=0)


@dataclass(frozen=True)
class Chart:
    """The page shows the SVG; both forms are written as files."""

    kind: ClassVar[str] = "chart"
    name: str
    title: str
    svg: bytes
    png: bytes
    note: str = ""


@dataclass(frozen=True)
class Picture:
    """A WebP image, moving or still."""

    name: str
    webp: bytes
    title: str
    detail: str
    verdict: Literal["right", "wrong", "neutral"] = "neutral"


@dataclass(frozen=True)
class Gallery:
    kind: ClassVar[str] = "gallery"
    title: str
    pictures: Sequence[Picture]
    note: str = ""
    wide: bool = False


@dataclass(frozen=True)
class Lane:
    """One behaviour's bouts, by two sources. `upper` is None where there is only one."""

    label: str
    colour: str
    upper: Sequence[Sequence[float]] | None
    lower: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Strip:
    """One recording. `previews` are the start and the address of each video of it."""

    title: str
    detail: str
    start: float
    end: float
    lanes: Sequence[Lane]
    unseen: Sequence[Sequence[float]]
    ticks: Sequence[float]
    previews: Sequence[tuple[float, str]]


@dataclass(frozen=True)
class Ethograms:
    kind: ClassVar[str] = "ethograms"
    strips: Sequence[Strip]
    names: tuple[str, str]
    note: str


@dataclass(frozen=True)
class Notes:
    kind: ClassVar[str] = "notes"
    lines: Sequence[str]


@dataclass(frozen=True)
class Listing:
    kind: ClassVar[str] = "listing"
    text: str


@dataclass(frozen=True)
class Group:
    """Parts under one heading: a section of the page, or within one, a panel that folds away."""

    kind: ClassVar[str] = "group"
    title: str
    parts: Sequence[Part] = field(default_factory=list)
    note: str = ""
    unfolded: bool = False


Part = Table | Chart | Gallery | Ethograms | Notes | Listing | Group


@dataclass(frozen=True)
class Summary:
    """The top of the page."""

    lead: str
    note: str
    figures: dict[str, Number]
    cautions: list[str]
