"""`jiexi export`"""

from argparse import Namespace

from jiexi.errors import InputError
from jiexi_export import bundle, edge


def export(args: Namespace) -> None:
    if args.rows and args.target != "edge":
        raise InputError("--rows is for --target edge")
    if args.float and args.target == "edge":
        raise InputError("--target edge writes the smallest bundle, which is not a --float one")
    manifest = bundle.export(
        args.source,
        args.output,
        quantized=not args.float,
        tasks=args.tasks,
        edge_rows=(args.rows or edge.DEFAULT_ROWS) if args.target == "edge" else None,
        encoder=args.encoder,
        with_encoder=not args.no_encoder,
        data_folders=args.data,
    )
    for name, scores in manifest["scores"].items():
        print(name, *(f"{key} {value}" for key, value in scores.items()), sep="  ")
    size = sum(path.stat().st_size for path in args.output.iterdir())
    print(f"Wrote {args.output} ({size / 1e6:.1f} MB)")
