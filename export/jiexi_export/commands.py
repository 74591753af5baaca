"""`jiexi export`"""

from argparse import Namespace

import jiexi_export
from jiexi_export.portable.file import vectors_path


def export(args: Namespace) -> None:
    manifest = jiexi_export.export(
        args.source,
        args.output,
        quantized=not args.float,
        target=args.target,
        grain=args.grain,
        rows=args.rows,
        tasks=args.tasks,
        encoder=args.encoder,
        with_encoder=not args.no_encoder,
        data=args.data,
        max_drop=args.max_drop,
    )
    if args.target == "portable":
        size = args.output.stat().st_size
        print(f"Wrote {args.output} ({size / 1e6:.1f} MB) and {vectors_path(args.output)}")
        return
    for name, scores in manifest.scores.items():
        print(name, *(f"{key} {value}" for key, value in scores.items()), sep="  ")
    if not manifest.scores and not args.data:
        print("Not scored: pass --data DIR, with the corpora that the model's recipe names.")
    size = sum(path.stat().st_size for path in args.output.iterdir())
    print(f"Wrote {args.output} ({size / 1e6:.1f} MB)")
