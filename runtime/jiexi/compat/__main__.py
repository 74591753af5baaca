"""Run a Python program so that its `import jieba` gives jiexi's layer."""

import os
import runpy
import sys

from jiexi.compat import install

_USAGE = "usage: python -m jiexi.compat (SCRIPT | -m MODULE) [ARGUMENT ...]"


def main(arguments: list[str]) -> None:
    install()
    match arguments:
        case ["-m", module, *rest]:
            sys.argv[:] = [module, *rest]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_] if os.path.isfile(script):
            sys.argv[:] = arguments
            sys.path.insert(0, os.path.dirname(os.path.abspath(script)))
            runpy.run_path(script, run_name="__main__")
        case [script, *_] if not script.startswith("-"):
            sys.exit(f"there is no file {script}\n{_USAGE}")
        case _:
            sys.exit(_USAGE)


if __name__ == "__main__":
    main(sys.argv[1:])
