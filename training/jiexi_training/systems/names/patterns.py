"""Mark dates, times, money, percentages and titles, which the corpora of names do not label.

The patterns spell out how People's Daily's time words, numbers and measure words combine. They
only make training data, and read text whose script, width and case have been folded.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_DIGIT = "[零〇○一二三四五六七八九]"
_NUMERAL = "[零〇○一二两三四五六七八九十百千万亿]"
_ARABIC = r"\d+(?:，\d{3}(?!\d))*(?:[.·]\d+)?"
_CHINESE = rf"(?:[数几]|(?=[一二两三四五六七八九十百零])){_NUMERAL}+(?:[点·]{_DIGIT}+)?"
_NUMBER = rf"(?:{_ARABIC}|{_CHINESE})"
_AMOUNT = rf"{_NUMBER} ?[多余几]?[十百千万亿]*(?:(?<=[万亿])\d+[千万]*)?[多余]?"
_RANGE = rf"(?:{_AMOUNT}[至到~—-]+)?{_AMOUNT}"
_CURRENCY = (
    "美元|美金|美分|欧元|日元|港元|港币|英镑|韩元|卢布|法郎|马克|澳元|加元|新元|泰铢|卢比|里拉|比索"
    "|新?台币|新加坡元|瑞士法郎|人民币|块钱|毛钱|角钱|分钱|rmb|usd"
)
_NO_NOUN = "(?=[，。！？；]|$|一[斤个张份只晚]|左右|的|[吧了啊呢就买])"  # 块 also counts pieces
_HOUR = r"(?:2[0-4]|[01]?\d|[零两]|二?十[一二三四五六七八九]?|[一二三四五六七八九]) ?"
_MINUTE = r"(?:[0-5]?\d|零[一二三四五六七八九]|[二三四五]?十[一二三四五六七八九]?) ?"
_EXACTLY = rf"(?: ?{_MINUTE}分(?![钟之])(?:{_MINUTE}秒)?|半|多?钟|整(?![个体理])|[一三]刻)"
_CLOCK = r"(?:2[0-4]|[01]?\d)[：∶][0-5]\d(?:[：∶][0-5]\d)?(?![\d：.])"
_DAY_PART = (
    "[上中下]午|凌晨|傍晚|[早晚]上|[早清]晨|[深半午]夜|夜[里间]|[今昨明当][晚夜]|[今明][早晨]"
)
_SPOKEN = rf"{_HOUR}(?:[点时]{_EXACTLY}|点(?:{_MINUTE}|多)?|时)"
_YEAR = (
    rf"(?:(?:公元前?|民国) ?(?:\d+|{_NUMERAL}+)|前\d{{2,4}}|(?:1\d|20)\d\d|[一二]{_DIGIT}{{3}}) ?"
)
_SOME_YEAR = rf"(?:{_YEAR}|(?<![过失])去|(?<![当如至说证])[今明]|(?<![不共相])[同次翌])年"
_YEAR_PART = "[上下]半年|第?[一二三四1-4]季度"
_SEASON = "[春夏秋冬][天季]|年?[初底末]|度"
_MONTH = r"(?:1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九元正腊]) ?月份?"
_SOME_MONTH = rf"(?:{_MONTH}|[本同次]月|[上下这]个月|(?<![以加])[上下]月)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9]|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九]) ?"
_MONTH_PART = rf"(?: ?{_DAY}[日号]|初[一二三四五六七八九十]|[初底末]|[上中下]旬)"
_WEEKDAY = "[一二三四五六日天](?![次度个起直般样定些十百])"
_DECADE = "(?:[1-9]0|[二三四五六七八九]十) ?年代"
_CENTURY = rf"(?:(?:公元前?)?(?:\d\d?|{_NUMERAL}{{1,3}}) ?|上个?|本)世纪"

# A label, whether every match deserves it, and the pattern. Of two matches that start together,
# the earlier line wins.
_LINES = [
    ("PERCENT", True, rf"(?:{_ARABIC}[至到~—-]+)?{_ARABIC} ?[%‰]"),
    ("PERCENT", True, rf"[百千]分之{_NUMBER}[多几]?|{_NUMBER} ?个百分点"),
    ("PERCENT", True, "[二两三四五六七八九1-9]成(?![不为功立本员果绩长熟])"),
    ("MONEY", True, rf"{_RANGE} ?(?:元?(?:{_CURRENCY})|元钱)"),
    ("MONEY", True, rf"(?:us|hk|nt)?[¥€£] ?{_AMOUNT}"),
    ("MONEY", True, rf"(?:us)?\$(?=\d[\d.]){_AMOUNT}(?![\d$^a-z\\])"),  # but not a formula
    ("MONEY", False, "[一二三四]元"),
    ("MONEY", True, rf"(?:人民币|新?台币|港币)?{_RANGE} ?元(?![素组旦月件])"),
    ("MONEY", True, rf"(?![一两几]块){_RANGE} ?块(?:[\d一二三四五六七八九]毛?|多)?{_NO_NOUN}"),
    ("DATE", True, r"(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d(?!\d)"),
    ("DATE", True, rf"{_CENTURY}(?:{_DECADE})?(?:[初末]期?|中[期叶])?"),
    ("DATE", True, rf"(?:1\d|20)?{_DECADE}(?:[初末]期?)?"),
    ("DATE", True, rf"{_SOME_YEAR}(?: ?{_MONTH}{_MONTH_PART}?|{_YEAR_PART}|{_SEASON})?(?![多轻])"),
    ("DATE", True, rf"(?:(?:\d\d\d?|前)年)?{_SOME_MONTH}{_MONTH_PART}?"),
    ("DATE", True, rf"(?:[本上下这]个?)?(?:星期|礼拜|(?<![每两一])周)(?:{_WEEKDAY}|末)"),
    ("DATE", True, "[本这]周(?![围边期])|[上下这]个(?:星期|礼拜)"),
    ("DATE", True, rf"[本上下]季度|{_YEAR_PART}|[年月][底末]|年初"),
    ("DATE", True, "[今昨][天日]|(?<![说证发文透])明[天日]"),
    ("DATE", True, r"(?<!第)(?:3[01]|[12]?\d) ?日(?![内本均])"),
    ("DATE", False, rf"[上下]周|[前后][天年]|\d\d\d?年|{_DAY}[日号]"),
    ("TIME", True, rf"(?:{_DAY_PART}|[早晚]) ?(?:{_CLOCK}|{_SPOKEN})|{_HOUR}[点时]{_EXACTLY}"),
    ("TIME", True, rf"(?<![以比分为]){_CLOCK}(?![战击胜负领])"),  # but not a score
    ("TIME", True, r"(?<!第)(?:2[0-4]|[01]?\d) ?点(?![\d击赞])多?"),
    ("TIME", True, rf"(?:{_DAY_PART})(?!茶)"),
    ("TIME", True, r"(?:十[一二]|[七八九零])点(?![\d一二三四五六七八九])多?"),
    ("TIME", True, rf"(?<=日){_SPOKEN}"),
    ("TIME", True, rf"{_HOUR}点(?:[0-5]\d|[二三四五]?十[一二三四五六七八九]?)"),
    ("TIME", False, rf"(?!一[点时]){_SPOKEN}"),
]
_PATTERNS = [(label, sure, re.compile(pattern)) for label, sure, pattern in _LINES]
# Where a match may start, which is never inside a number or a Latin word.
_STARTS = re.compile(
    rf"(?<![\d.a-z：∶])\d|(?<=[^\d]：)\d|(?<!{_NUMERAL}){_NUMERAL}|[$¥€£]|(?:us|hk|nt)\$"
    "|[数几][十百千万亿]|人民币|新台|[台港]币|公元|民国|第.季|星期|礼拜|周[一二三四五六日天末]"
    "|[去今明同次翌前后元正腊本这上下昨][年月天日周个星礼季世半午晚夜早晨1-9]|[年月][底末初]"
    rf"|中午|凌晨|傍晚|[早清]晨|[深半午当]夜|当晚|夜[里间]|[早晚](?:[上\d]|{_NUMERAL})"
)
_TITLE = re.compile(r"《\s*([^《》]{0,60}[^《》\s])\s*》")


class Found(NamedTuple):
    start: int
    end: int
    label: str
    sure: (
        bool  # if not, only the corpus's tags can tell, as for 三点: three o'clock, or three points
    )


def quantities(folded: str) -> Iterator[Found]:
    """The dates, times, money and percentages of a text, in order."""
    done = 0
    while start := _STARTS.search(folded, done):
        done = start.start() + 1
        for label, sure, pattern in _PATTERNS:
            if match := pattern.match(folded, start.start()):
                done = match.start() + len(match[0].rstrip())
                yield Found(match.start(), done, label, sure)
                break


def titles(text: str) -> Iterator[tuple[int, int, str]]:
    """Whatever stands between title marks, without the marks."""
    return ((*match.span(1), "WORK") for match in _TITLE.finditer(text))
