"""`jiexi info`"""

import sys
from argparse import Namespace

import onnxruntime

import jiexi
from jiexi.bundle.encoders import cached_path
from jiexi.bundle.loading import Bundle, shipped_models


def run(args: Namespace) -> None:
    if args.model:
        bundle = Bundle(args.model)
        card = (bundle.folder / "README.md").read_text("utf-8")
        lines = [card, f"Folder: {bundle.folder} ({_megabytes(bundle)})"]
    else:
        providers = ", ".join(onnxruntime.get_available_providers())
        lines = [
            f"jiexi {jiexi.__version__}, ONNX Runtime {onnxruntime.__version__} ({providers})",
            "",
        ]
        for bundle in map(Bundle, shipped_models()):
            is_ready = all(cached_path(own).exists() for _, own in bundle.absent_encoders())
            note = "" if is_ready else " Needs `jiexi fetch` first."
            description = bundle.manifest.description
            lines.append(f"{bundle.name:<13}{_megabytes(bundle):>7}  {description}{note}")
    sys.stdout.buffer.write("\n".join([*lines, ""]).encode())


def _megabytes(bundle: Bundle) -> str:
    return f"{sum(path.stat().st_size for path in bundle.folder.iterdir()) / 1e6:.1f} MB"
