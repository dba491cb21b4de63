"""One colour-blind-safe palette (after Okabe and Ito) for widgets and plots, and the fonts that both use."""

from dataclasses import dataclass

from ..resources import RESOURCES

FONT_FILE = RESOURCES / "fonts" / "GradientLabSans.otf"
FONT_FAMILIES = ("Gradient Lab Sans", "DejaVu Sans")
SYSTEM_FAMILIES = ("Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "Noto Sans CJK JP", "Malgun Gothic")


@dataclass(frozen=True)
class Palette:
    window: str
    surface: str
    line: str
    edge: str
    text: str
    muted: str
    selection: str
    actual: str
    predicted: str
    error: str
    optimum: str
    caution: str
    danger: str
    series: tuple[str, ...]


LIGHT = Palette(
    window="#f2f4f7",
    surface="#ffffff",
    line="#dde1e7",
    edge="#a9b1bd",
    text="#1c2430",
    muted="#626c7a",
    selection="#d6e9f7",
    actual="#0072b2",
    predicted="#e69f00",
    error="#b8558c",
    optimum="#00805d",
    caution="#945f00",
    danger="#c24400",
    series=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a5195", "#8c8c2a"),
)
DARK = Palette(
    window="#181c22",
    surface="#22272f",
    line="#39414d",
    edge="#66717f",
    text="#e5e9ef",
    muted="#9ba5b3",
    selection="#24486a",
    actual="#56b4e9",
    predicted="#f0b033",
    error="#e094bf",
    optimum="#35c79d",
    caution="#f0b033",
    danger="#ff8a50",
    series=("#56b4e9", "#f0b033", "#35c79d", "#e094bf", "#ff8a50", "#f0e442", "#b59be0", "#c8c8c8"),
)


@dataclass(frozen=True)
class Style:
    colours: Palette = LIGHT
    points: float = 8.5
    """The size of a plot's text."""
