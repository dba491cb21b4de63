"""What a column's name says about dates and times. It is one witness, and the cells are the other."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ..table import Period

_DAY = r"(.+[ _])?date|datum|.*日期"
_MONTH = r"(.+[ _/-])?month|year_?month|yyyymm|ym|monat|.*(月份|年月|月度)|月"
_DATE = rf"{_DAY}|{_MONTH}|(.+[ _/-])?period|期间"
_OF_A_YEAR = r"((year|yr|iso|epi|calendar|fiscal)[ _/-]?)*"
_PERIODS = {
    Period.MONTHS: _MONTH,
    Period.QUARTERS: rf"{_OF_A_YEAR}(quarter|qtr)|yq|yyyyq|quartal|年?季度?",
    Period.WEEKS: rf"{_OF_A_YEAR}(week|wk)([ _]?(no\.?|number|code|id))?|yw|yyyyww|kw|(kalender)?woche|年?周[次数]?",
    Period.HALVES: r"half([ _-]?year)?|semester|半年度?|学期",
    Period.YEARS: r"(.+[ _])?(year|season)|[afs]y|学年度?|年度|年份|赛季|财年",
}
_MENTIONS_TIME = (
    r"ds|dt|day|dob|when|time(stamp| of day)?|clock|uhrzeit|时刻|date.*|.*date|yyyymmdd|fecha|tag|.*(时间|日)"
)
_RATE = r"(.*[ _])?(per|each|every)[ _].*|(?!.*(year|yr|month|day|date) ?/).+/ ?(month|year)"
"""An income per month is no month."""
_BIRTH = r".*(birth|born|geburt|出生|生日).*|dob"
_IDENTIFIER = r"(.*[ _.])?(id|no\.?|nr\.?|number|code|key|serial|sku|#)|.*(?-i:[a-z]I[Dd])|.*(号|號|编码|代码)"
_DURATION = r"(.*[ _])?(duration|elapsed|lap|pace|split|length)([ _].*)?|.*(时长|用时|耗时|配速)"


@dataclass(frozen=True)
class Heading:
    is_date: bool = False
    """Under such a name even 45322 is a date."""
    is_day: bool = False
    """Whether it names a date, and no month or other period."""
    mentions_time: bool = False
    period: Period | None = None
    is_birth: bool = False
    is_identifier: bool = False
    is_duration: bool = False

    @property
    def is_about_time(self) -> bool:
        return self.is_date or self.mentions_time or self.period is not None

    @classmethod
    @lru_cache(maxsize=4096)
    def of(cls, name: str) -> Heading:
        def is_like(pattern: str) -> bool:
            return re.fullmatch(pattern, name, re.IGNORECASE) is not None

        if is_like(_RATE):
            return cls()
        period = next((period for period, pattern in _PERIODS.items() if is_like(pattern)), None)
        return cls(
            is_date=is_like(_DATE),
            is_day=is_like(_DAY),
            mentions_time=is_like(_MENTIONS_TIME),
            period=period,
            is_birth=is_like(_BIRTH),
            is_identifier=is_like(_IDENTIFIER) and not (period or is_like(_MENTIONS_TIME)),
            is_duration=is_like(_DURATION),
        )
