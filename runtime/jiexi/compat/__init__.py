"""Other libraries' interfaces, over jiexi's models: `from jiexi.compat import jieba`."""

import sys
import warnings


def install() -> None:
    """Make `import jieba` give jiexi's layer, for the rest of this process.

    Call it before importing a program that uses jieba. jieba itself need not be installed, and no
    file is changed. If the real jieba has been imported, this warns that its importers keep it.

    >>> import jiexi
    >>> jiexi.compat.install()  # doctest: +SKIP
    >>> import jieba  # doctest: +SKIP
    >>> jieba.lcut("我们喜欢音乐")  # doctest: +SKIP
    ['我们', '喜欢', '音乐']
    """
    from jiexi.compat import jieba
    from jiexi.compat.jieba import analyse, posseg
    from jiexi.compat.jieba.analyse import extractors

    if (present := sys.modules.get("jieba")) is jieba:
        return
    if present is not None:
        message = "jieba was imported before install(), and the modules that imported it keep it"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    for name in [name for name in sys.modules if name.startswith("jieba.")]:
        del sys.modules[name]
    # Python would otherwise run each file again under its new name, with a second dictionary.
    sys.modules.update({"jieba": jieba, "jieba.posseg": posseg, "jieba.analyse": analyse})
    sys.modules.update(dict.fromkeys(["jieba.analyse.tfidf", "jieba.analyse.textrank"], extractors))
