"""Words that say nothing of a text's subject."""

from itertools import product

_SIMPLIFIED = """
的 地 得 之 了 着 过 所 等 们 吗 呢 吧 啊 呀 哦 嗯 啦 嘛 哈 哇 呗 么 哎 唉 喔 噢 咯 矣 乎 哉 焉
等等 的话 似的 而已 罢了 来说 而言 来看 哈哈 呵呵 嘿嘿 嘻嘻 哈哈哈 哎呀 谢谢 你好 您好 请问
我 你 您 他 她 它 咱 俺 谁 啥 这 那 哪 此 该 其 某 各 每 另 本 何
我们 你们 他们 她们 它们 咱们 大家 自己 自身 别人 人家 他人 本人 本身 彼此 对方 有人 人们
这个 那个 哪个 这些 那些 哪些 这里 那里 哪里 这儿 那儿 哪儿 这边 那边 这样 那样 怎样 这么 那么 怎么
这种 那种 这次 那次 这时 那时 这家 这本 这款 这位 这项 此次 本次 此时 此前 此后 此外 如此 什么
为什么 怎么样 怎么办 如何 为何 多少 其中 其他 其它 其余 各种 各个 各类 各项 各位 各自 每个 每次
某个 某些 某种 任何 所有 一切 全部 整个 有些 有的 许多 很多 不少 若干 一些 一点 一下 一个 一种 一次
一样 一般 一起 一定 一直 一旦 一边 一面 一方面 另一方面 一系列 一点点 两个 几个 多个 多种 诸多 众多
本文 文中 笔者 上述 下列 如下 前者 后者 两者 二者 以上 以下 以内 以外 以前 以后 以来 之前 之后
之间 之中 之内 之外 之上 之下 之一 之类 当中 里面 外面 上面 下面 前面 后面 左右
和 与 及 或 并 且 而 但 则 若 如 因 虽 即 既 以及 及其 或者 或是 还是 并且 而且 而是 但是 可是 不过
然而 然后 于是 因此 因而 所以 因为 由于 如果 假如 要是 即使 即便 虽然 尽管 无论 不论 不管 只要 只有
除非 否则 不然 既然 不仅 不但 不如 与其 甚至 乃至 从而 进而 以便 以免 以致 同时 另外 总之 例如 比如
譬如 首先 其次 最后 接着 随后 接下来 也就是说 换句话说 与此同时 除此之外 总的来说 综上所述
在 于 从 自 由 向 往 对 把 被 给 让 将 以 为 跟 比 按 据 至 到 用 使 令 当 像 同
对于 关于 至于 针对 根据 按照 依据 依照 基于 鉴于 通过 经过 随着 为了 为此 除了 作为 直到 自从 对此
是 有 要 会 能 可 应 须 需 想 说 做 来 去 看 请 没 别 叫 称 搞 弄
不是 就是 也是 都是 只是 还有 没有 具有 拥有 可以 可能 能够 不能 不会 不要 不用 不得 无法 应该 应当
必须 需要 是否 能否 进行 加以 予以 给予 成为 使得 属于 位于 包括 有关 认为 觉得 以为 知道 表示 表明
指出 提出 采用 出来 起来 下来 下去 出去 看到 得到 据悉 据说 看来 看起来 有着 有所 旨在 在于 用于
不 非 无 未 很 太 更 最 较 挺 也 都 就 才 又 再 还 已 曾 正 只 仅 均 皆 亦 却 便 仍 总 真 越 约 共
非常 十分 特别 尤其 相当 比较 更加 有点 已经 曾经 正在 将要 即将 刚刚 刚才 马上 立即 仍然 依然 始终
总是 经常 常常 往往 通常 有时 再次 逐渐 不断 不再 几乎 大约 大概 也许 或许 似乎 好像 其实 确实 的确
真的 实在 当然 果然 居然 竟然 到底 究竟 终于 反正 反而 仅仅 只能 分别 进一步 越来越 实际上 事实上
基本上 差不多 并不 并非 尚未 从未 不同 同样 时候 东西 事情 样子 方面 回事 期间 回来 回去 立刻 刚
上 下 中 内 外 前 后 里 时 多 一 两 几 第 个 些 种 次 位 名 件 条 项 只 张 份 例 款 篇
年 月 日 天 周 点 秒 元 万 亿 万元 亿元 小时 分钟
现在 目前 当前 如今 当时 过去 将来 未来 今后 最近 近期 近来 日前 近年来 至今 迄今 此刻 平时 同期
早上 早晨 上午 中午 下午 傍晚 晚上 晚间 夜里 凌晨 今晚 昨晚 今晨 上旬 中旬 下旬 年初 年底 年末 月初
月底 月末 周末 上半年 下半年 去年 昨天 昨日 星期 礼拜
"""
_SIMPLIFIED_DATES = [
    *product("今明前后当每次近同全本", "年天日"),
    *product(["本", "上", "下", "每", "上个", "下个", "这个"], "周月"),
    *product(["周", "星期", "礼拜"], "一二三四五六日"),
    ("星期", "天"),
]
# Each simplified character above that has another form, and then that form. A few have two.
_TRADITIONAL = (
    "着著过過们們吗嗎呗唄么麼话話罢罷来來说說谢謝请請问問谁誰这這该該别別对對个個里裡儿兒边邊"
    "样樣种種时時项項后後为為办辦余餘类類许許点點两兩几幾诸諸众眾笔筆内內间間当當与與并並则則"
    "虽雖还還于於尽儘无無论論仅僅从從进進总總随隨换換综綜给給让讓将將据據关關针針鉴鑑经經会會"
    "应應须須没沒称稱拥擁够夠属屬认認觉覺采採较較却卻约約刚剛马馬终終渐漸断斷实實确確际際东東"
    "条條张張周週万萬亿億钟鐘现現礼禮"
)
_VARIANTS = "为爲里裏着着众衆周周"

_ENGLISH = """
a about above after again against all almost also although always am among an and another any are
aren't as at based be because been before being below between both but by can can't cannot could did
didn't do does doesn't doing don't down during each either else etc even ever every few for from
further get gets got had has have having he her here hers herself him himself his how however i i'm
if in into is isn't it it's its itself just let many may me might more most much must my myself
neither no nor not now of off often on once one only onto or other others our ours ourselves out
over own per same shall she should since so some still such than that that's the their theirs them
themselves then there therefore these they this those though through thus to too under until up upon
us use used uses using very via was wasn't we were what when where whether which while who whom
whose why will with within without won't would yes yet you your yours yourself
today yesterday tomorrow
"""


def _both_scripts(words: str) -> str:
    usual, variant = (str.maketrans(p[::2], p[1::2]) for p in (_TRADITIONAL, _VARIANTS))
    return " ".join([words, words.translate(usual), words.translate(usual | variant)])


STOP_WORDS: frozenset[str] = frozenset(
    _both_scripts(" ".join([_SIMPLIFIED, *map("".join, _SIMPLIFIED_DATES)])).split()
    + _ENGLISH.split()
)
