"""The meaning of class labels: which of two is the positive class, and which are spellings of one answer."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .names import in_words

_YES_ANSWER = re.compile(r"y|yes|t|true|1|\+|pos(itive)?|是的?|有|真|[阳陽]性|да|はい|예")
_NO_ANSWER = re.compile(r"n|no|f|false|0|-|neg(ative)?|不是|[没沒]有|[否无無假]|[阴陰]性|нет|いいえ|아니[오요]")
_CONTROL_GROUP = re.compile(r"(.+ )?(controls?|ctr?l|placebo|sham)( group| arm)?|.*[对對]照[组組]?|安慰剂组?")
_POSITIVE_OUTCOME = re.compile(
    r"yes .+|pass(ed)?|success|present|admitted|accepted|approved|churn(ed)?|survived|ja|oui|s[ií]|"
    r"流失|违约|对|通过|及格|合格|成功|已.+"
)
_NEGATIVE_OUTCOME = re.compile(r"fail(ed|ure)?|absent|rejected|denied|nein|错|失败|无效")
_REFERENCE_CLASS = re.compile(
    r"others?|healthy|benign|normal|legit(imate)?|genuine|nd|untreated|其[他它]|健康|良性|正常"
)

_NEGATION_WORD = re.compile(
    r"\b(no(?! \d+$)|not|non|none|never|without|\w+n t)\b|^(?!非[洲常]|未[来央]|不[丹锈动])[不未没沒非]"
)
"""It negates any label. The exceptions are "No. 2" and words such as 非洲 (Africa); `\\w+n t` matches "didn't"."""
_NEGATING_AFFIX = re.compile(r"(?:non|not|no|un|[无無])(.+)|(.+?) ?(?:free|neg|negative|-|[阴陰]性)")
"""It negates a label only if the other label has the same stem: Nonsmoker, but not Normal, Union or 无锡."""
_AMBIGUOUS_PREFIX = re.compile(r"(?:in|im|ir|il|dis)(.{4,})")
"""It negates a label only if the stem is the whole other label: Inactive, but not Inpatient beside Out patient."""
_AFFIRMING_AFFIX = re.compile(r"^有| ?(pos|positive|\+|[阳陽]性)$")
_STEM_LENGTH = 5
"""Words that agree in this many initial letters have one stem, as "diabetic" and "diabetes" do."""
_MIN_WORD_LENGTH = 3

_CODE_PREFIX = re.compile(r"[(\[]?(\d+)(?:[-–_.:=)\]、 ]+(?=[^\W\d_])|(?=[a-zA-Z]{2}|[一-鿿]))(.+)")
_CODE_SUFFIX = re.compile(r"(.*[^\W\d_]) ?[(\[=] ?(\d+)[)\]]?")
_DIGIT_SEPARATOR = r"(?:[-–=:.、) ]+|为|表示|代表)?"
_LETTER_SEPARATOR = r"(?:[=:.、)] ?|为|表示|代表)"
"""A letter needs a mark after it, or every word that begins with one would define it."""
_DEFINITION = r"[^\W\d](?:[^\d,;、/|()\[\]=:]*?)"
_DEFINITION_END = r"(?= ?(?:$|[\d,;、/|()\[\]]| \w+[=:]| [a-z][.、]))"


@dataclass(frozen=True)
class ClassLabel:
    text: str
    """Lower-case words without the code, such as "non fraud" for "2-NonFraud"."""
    code: str = ""

    @classmethod
    def from_value(cls, value: str) -> ClassLabel:
        value = unicodedata.normalize("NFKC", value).strip()
        if match := _CODE_PREFIX.fullmatch(value):
            return cls(_normalize_label(match[2]), match[1])
        if match := _CODE_SUFFIX.fullmatch(value):
            return cls(_normalize_label(match[1]), match[2])
        return cls(_normalize_label(value))

    @classmethod
    def from_definition(cls, code: str, definition: str) -> ClassLabel:
        return cls(cls.from_value(definition).text, code)


def find_positive_index(labels: Sequence[ClassLabel], header: str) -> int | None:
    """Return the index of the positive class among two `labels`, or None if their text does not determine it.

    The first rule that distinguishes the labels decides. The codes 0 and 1 already name 1 as the event, so only the
    explicit rules override them: in "0=survived, 1=died" the positive class is 1.
    """
    first, second = (label.text for label in labels)
    column_name = re.sub(r"^(is |has |是否|有无)", "", in_words(re.split(r"[(（\[:：]", header)[0]))

    def score_explicit(text: str, _other: str) -> tuple[int, ...]:
        is_column_name = len(text) > 1 and text == column_name and not _NO_ANSWER.fullmatch(text)
        return -bool(_CONTROL_GROUP.fullmatch(text)), is_column_name, _score_answer(text)

    rules: list[Callable[[str, str], tuple[int, ...]]] = [score_explicit]
    if {label.code for label in labels} != {"0", "1"}:
        rules.append(_score_implicit)
    for score in rules:
        if score(first, second) != score(second, first):
            return int(score(second, first) > score(first, second))
    return None


def parse_code_definitions(header: str, codes: Sequence[str]) -> dict[str, str]:
    """Return the definitions that `header` gives to `codes`, as in "1=yes, 2=no", "yes=1, no=2" or "1是,2否".

    Without an equals sign a header must define every code, so that "wave 2 not employed" defines none.
    """
    header = re.sub(r" ?([=:]) ?", r"\1", " ".join(unicodedata.normalize("NFKC", header).replace("_", " ").split()))
    separators = _LETTER_SEPARATOR if any(map(str.isalpha, codes)) else _DIGIT_SEPARATOR
    for separator, min_count in (("=", len(codes)), (separators, len(codes)), ("=", 1)):
        code_first = rf"(?<![0-9a-z.=-]){{code}}{separator}({_DEFINITION}){_DEFINITION_END}"
        code_last = rf"({_DEFINITION}){separator}{{code}}(?![0-9a-z=])"
        for template in (code_first, code_last):
            definitions = {
                code: match[1]
                for code in codes
                if (match := re.search(template.replace("{code}", re.escape(code)), header, re.IGNORECASE))
            }
            if len(definitions) >= min_count:
                return definitions
    return {}


def find_duplicate_spellings(levels: Sequence[str]) -> list[str]:
    """Return `levels` that spell one answer, such as Y and Yes, or an empty list."""
    return _find_duplicate_answers(levels) or _find_abbreviated_level(levels)


def _find_duplicate_answers(levels: Sequence[str]) -> list[str]:
    """Return the spellings of yes or of no, if there are several.

    A letter, a digit or "NO" can be any code. It is an answer only beside an unambiguous answer, or in a column that
    consists mostly of both answers.
    """
    has_other_numbers = any(level[:1].isdigit() and not _score_answer(_get_text(level)) for level in levels)
    candidates = [level for level in levels if not (has_other_numbers and level.isdigit())]
    yes_levels, no_levels = (
        [level for level in candidates if _score_answer(_get_text(level)) == score] for score in (1, -1)
    )
    answers = yes_levels + no_levels
    has_answer_word = any(level != "NO" and (len(level) > 1 or not level.isascii()) for level in answers)
    if has_answer_word or (yes_levels and no_levels and len(answers) > len(levels) / 2):
        return next((spellings for spellings in (yes_levels, no_levels) if len(spellings) > 1), [])
    return []


def _find_abbreviated_level(levels: Sequence[str]) -> list[str]:
    """Return a letter and its word, if there are several letters and each is a word's initial: M, Male, F, Female."""
    words = [level for level in levels if len(level) >= _MIN_WORD_LENGTH and level.isalpha()]
    letters = [level for level in levels if len(level) == 1 and level.isascii() and level.isalpha()]
    spellings = [[letter, *(word for word in words if word[0].lower() == letter.lower())] for letter in letters]
    return spellings[0] if len(spellings) > 1 and all(len(pair) == 2 for pair in spellings) else []


def _get_text(value: str) -> str:
    return ClassLabel.from_value(value).text


def _normalize_label(text: str) -> str:
    """Return `text` as lower-case words. A trailing sign is kept, since it distinguishes HIV+ from HIV-."""
    sign = re.search(r"([-+])\)?$", text.replace("−", "-"))
    return ("-" if re.fullmatch(r"-[\d.]+", text) else "") + in_words(text) + (sign[1] if sign else "")


def _score_answer(text: str) -> int:
    """Return 1 for a yes, -1 for a no and 0 for any other `text`."""
    return bool(_YES_ANSWER.fullmatch(text)) - bool(_NO_ANSWER.fullmatch(text))


def _score_implicit(text: str, other: str) -> tuple[int, ...]:
    """Return the evidence that `text` is the positive class, strongest first, for lexicographic comparison."""
    return (
        -_is_negation(text, other),
        bool(_POSITIVE_OUTCOME.fullmatch(text)),
        -bool(_NEGATIVE_OUTCOME.fullmatch(text)),
        -bool(_REFERENCE_CLASS.fullmatch(text)),
    )


def _is_negation(text: str, other: str) -> bool:
    """Return whether `text` has a negation word, or is the label `other` with a negating affix."""
    if _NEGATION_WORD.search(text):
        return True
    if (match := _AMBIGUOUS_PREFIX.fullmatch(text)) and match[1] == other:
        return True
    if not (match := _NEGATING_AFFIX.fullmatch(text)):
        return False
    stem, other = (match[1] or match[2]).replace(" ", ""), _AFFIRMING_AFFIX.sub("", other)
    if not stem.isascii():  # Chinese has no word boundaries: 无复发 negates 局部复发.
        return stem == other or (len(stem) > 1 and stem in other)
    return any(word[:_STEM_LENGTH] == stem[:_STEM_LENGTH] for word in (other.replace(" ", ""), *other.split()))
