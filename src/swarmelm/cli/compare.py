"""The command ``compare``."""

import argparse
from pathlib import Path
from typing import Any

from swarmelm.cli import reading


def add_commands(subparsers: Any) -> None:
    summary = "run the papers' protocol on your file: does a swarm beat a plain ELM there?"
    parser = subparsers.add_parser("compare", help=summary, description=summary)
    reading.add_training_file(parser)
    add = parser.add_argument
    add("--methods", nargs="+", metavar="NAME", help="the methods to compare with the controls")
    add("--trials", type=int, metavar="N", help="random splits, the same for every method")
    add("--seed", type=int, metavar="S", help="the seed that every trial's own is drawn from")
    add("--nodes", type=int, metavar="K", help="hidden nodes of every ELM but AutoELM")
    add("--evals", type=int, metavar="N", help="the fitness evaluations that each search may use")
    add("--jobs", type=int, metavar="J", help="worker processes (default: one a core)")
    add("--out", type=Path, metavar="DIR", help="the folder for results (default: FILE-results)")
    add("--scheduler", metavar="ADDRESS", help="run the trials on this Dask scheduler")
    parser.set_defaults(handler=_compare)


def _compare(args: argparse.Namespace) -> None:
    from swarmelm.batch.execute import execute_notebooks
    from swarmelm.batch.page import OWN_DATA, build_report
    from swarmelm.study.own_data import check_methods

    methods = None
    if args.methods is not None:
        methods = [name for names in args.methods for name in names.lower().split(",") if name]
        check_methods(methods)
    file = args.file.absolute()
    if file.exists() and not (file.is_file() or file.is_dir()):
        raise ValueError(
            f"compare reads {args.file} more than once, so it must be a file, not a pipe"
        )
    out = (args.out or Path(f"{file.stem}-results")).expanduser().resolve()
    if any(file.resolve().is_relative_to(out / folder) for folder in ("figures", "notebooks")):
        raise ValueError(f"the results in {out} could overwrite {file.name}; choose another --out")
    reading.load(args)
    parameters = {
        "file": str(file),
        "target": args.target,
        "task": args.task,
        "reader": reading.reader_options(args),
        "methods": methods,
        "trials": args.trials,
        "seed": args.seed,
        "nodes": args.nodes,
        "evals": args.evals,
        "workers": args.jobs,
        "scheduler": args.scheduler,
        "out": str(out),
    }
    given = {name: value for name, value in parameters.items() if value is not None}
    root = execute_notebooks([OWN_DATA], given)
    page = build_report(root)
    verdict = (root / "figures" / f"{OWN_DATA}_verdict.txt").read_text(encoding="utf-8")
    reading.print_text(f"{page}\n{verdict.strip()}\n")
