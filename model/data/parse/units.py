"""Units: recognising them in headers and cells, and converting between those of one kind."""

import re
from collections.abc import Sequence

CURRENCIES = {
    *"$ € £ ¥ ₹ ₩ ₽ 元 块 美元 欧元 英镑 日元 港元 us$ hk$ nt$ r$ a$ c$ kr zł".split(),
    *"usd eur gbp cny rmb jpy chf hkd twd inr cad aud yuan dollar euro".split(),
}
_MULTIPLIERS = {
    **{"万亿": 1e12, "千万": 1e7, "百万": 1e6, "亿": 1e8, "億": 1e8, "万": 1e4, "萬": 1e4, "千": 1e3, "10k": 1e4},
    **{"billion": 1e9, "million": 1e6, "thousand": 1e3, "bn": 1e9, "T": 1e12, "B": 1e9, "M": 1e6, "K": 1e3, "k": 1e3},
    **{"%": 1e-2, "‰": 1e-3},
}
_KINDS = {
    "kg": {"kg 公斤 千克 kilogram": 1, "g 克 gram": 1e-3, "mg 毫克": 1e-6, "t 吨": 1e3, "斤": 0.5, "lb": 0.45359237},
    "m": {
        "m 米 metre meter": 1,
        "km 公里 千米": 1e3,
        "cm 厘米": 1e-2,
        "mm 毫米": 1e-3,
        "ft": 0.3048,
        "mi mile": 1609.344,
    },
    "m²": {"m² m2 ㎡ 平米 平方米 平 平方 sqm": 1, "km² km2 平方公里": 1e6, "ha 公顷": 1e4, "ft² ft2 sqft": 0.09290304},
    "l": {"l 升 litre liter": 1, "ml 毫升": 1e-3, "m³ m3 立方米": 1e3},
    "s": {"s sec 秒 second": 1, "ms 毫秒": 1e-3, "min 分钟 minute": 60, "h hr 小时 hour": 3600, "day 天": 86400},
    "year": {"year yr 年 岁": 1, "month 个月": 1 / 12},
    "byte": {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
}
_MEASURES = {
    name: (kind, float(size))
    for kind, sizes in _KINDS.items()
    for names, size in sizes.items()
    for name in names.split()
}
_OTHERS = {
    *"°c °f ℃ ° pa kpa mpa hpa bar w kw kwh mw v mv ma hz khz mhz ghz j kj kcal cal mol ppm ppb rpm mph mpg hp".split(),
    *"db µg μg ug nm µm μm inch oz week storey point count unit people person piece percent degree".split(),
    *"层 层数 人 次 个 件 台 辆 套 间 户 分 度 周 月 倍 瓦 千瓦 人次".split(),
}
_PREFIXES = {"f": -15, "p": -12, "n": -9, "µ": -6, "μ": -6, "u": -6, "mc": -6, "m": -3, "c": -2, "d": -1}
_PREFIXES |= {"": 0, "h": 2, "k": 3, "K": 3, "M": 6, "G": 9}
"""As powers of ten."""
_METRIC = re.compile(f"({'|'.join(_PREFIXES)})(g|m|[lL]|s|mol|M|Pa|bar|Wh?|V|A|Hz|J|cal|eV|N|Ω|F)")
_TYPES = {*"int integer float double real number numeric string str text date continuous discrete 数值 文本".split()}


def measure(unit: str) -> tuple[str, float]:
    """The kind of thing that a unit measures and its size: ("kg", 0.001) for g, ("", 10000) for 万元."""
    if unit not in _MULTIPLIERS and (known := _MEASURES.get(_singular(unit)) or _MEASURES.get(unit.lower())):
        return known
    for name, size in (*_MULTIPLIERS.items(), ("m", 1e6)):
        for rest in (unit.removeprefix(name).strip(), unit.removesuffix(name).strip()):
            chinese = not name.isascii() and unit.startswith(name)
            if rest != unit and (not rest or _singular(rest) in CURRENCIES or chinese):
                kind, base = measure(rest)
                return kind, size * base
    return ("" if unit.lower() in ("元", "块", "¥", "rmb", "cny", "yuan") else _singular(unit)), 1.0


def conversion(unit: str, to: str) -> float | None:
    """What to multiply by to go from one unit to another, or None if they measure different things."""
    if factor := listed_conversion(unit, to):
        return factor
    if "/" in unit and "/" in to:  # From µg/mL to mg/L.
        above, below = map(conversion, unit.split("/", 1), to.split("/", 1), strict=True)
        return above / below if above and below else None
    return metric_conversion(unit, to)


def metric_conversion(unit: str, to: str) -> float | None:
    """The `conversion` by the prefixes as they are written, so that ML is a million litres."""
    one, other = (_METRIC.fullmatch(each.strip()) for each in (unit, to))
    if one and other and one[2].replace("L", "l") == other[2].replace("L", "l"):
        return 10.0 ** (_PREFIXES[one[1]] - _PREFIXES[other[1]])
    return None


def listed_conversion(unit: str, to: str) -> float | None:
    """The `conversion` between two units that are listed here by name, or between amounts of money."""
    if "T" in (unit, to) and "kg" in (measure(unit)[0], measure(to)[0]):  # Beside kilograms it means tonnes.
        unit, to = unit.lower(), to.lower()
    (kind, size), (other_kind, other_size) = measure(unit), measure(to)
    kinds = {kind, other_kind}
    same = len(kinds) == 1 or ("" in kinds and kinds - {""} <= CURRENCIES and not any(map(_is_yuan, (unit, to))))
    return size / other_size if same else None


def is_plain_amount(unit: str) -> bool:
    """Money, or a bare multiplier such as 万 or %."""
    kind = measure(unit)[0]
    return not kind or kind in CURRENCIES


def is_unit(text: str) -> bool:
    """Whether the text is a known unit or starts with one, as kg/m³ and 元/月 do."""
    first = re.split(r"[\s/·*^]", text.strip(), maxsplit=1)[0]
    kind, size = measure(first)
    return bool(first) and (not kind or size != 1 or kind in _KINDS or kind in CURRENCIES or kind in _OTHERS)


def unit_in(cell: str) -> str:
    """What a cell under the header gives as its column's unit: a known one, or anything in brackets."""
    bare = cell.strip(" ()[]（）")
    return bare.strip("-") if is_unit(bare) or bare != cell.strip() else ""


def describes_a_column(text: str) -> bool:
    """Whether a cell belongs in a row of units or types."""
    return bool(unit_in(text)) or text.strip().lower().rstrip("0123456789") in _TYPES


def split_headers(headers: Sequence[str]) -> list[tuple[str, str]]:
    """Each header as a name and a unit: `面积 x₁/㎡` is 面积 in ㎡."""
    split = [_split(" ".join(header.split())) for header in headers]
    # A last word such as x₁ or y is a symbol only in a table that numbers its features that way.
    if any(re.search(r"\S x[₀-₉]+$", name) for name, _unit in split):
        split = [(re.sub(r" (x[₀-₉]+|y)$", "", name), unit) for name, unit in split]
    return split


def _split(header: str) -> tuple[str, str]:
    for pattern in (r"(.+?) ?[(（\[]([^()（）\[\]]+)[)）\]]", r"(.{2,}?) ?/ ?([^()（）]+)"):
        found = re.fullmatch(pattern, header)
        if found and is_unit(found[2]) and not ("/" in pattern and is_unit(found[1])):
            return found[1], found[2].strip()
    return header, ""


def _singular(unit: str) -> str:
    return unit.lower().removesuffix("s") if len(unit) > 2 else unit.lower()


def _is_yuan(unit: str) -> bool:
    return any(sign in unit for sign in "元块¥")
