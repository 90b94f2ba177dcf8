"""The commands that read finished results: ``report`` and ``verify``."""

import argparse
from pathlib import Path
from typing import Any

from swarmelm import paths

_CELLS_SHOWN = 8


def add_commands(subparsers: Any) -> None:
    report = subparsers.add_parser("report", help="build one HTML page from the results")
    where = report.add_mutually_exclusive_group()
    where.add_argument(
        "folder", nargs="?", metavar="DIR", help="a run's folder (default: the usual)"
    )
    where.add_argument("--out", metavar="DIR", help="the same, as reproduce names it")
    report.set_defaults(handler=_report)

    verify = subparsers.add_parser("verify", help="compare your results with the committed ones")
    verify.add_argument("folder", metavar="DIR", type=Path, help="the --out folder of your run")
    verify.add_argument("--all", action="store_true", help="name every cell that differs")
    verify.set_defaults(handler=_verify)


def _report(args: argparse.Namespace) -> None:
    from swarmelm.batch.page import build_report
    from swarmelm.batch.run import output_root

    print(build_report(output_root(args.folder or args.out, standard=True)))


def _verify(args: argparse.Namespace) -> int:
    from swarmelm.batch.verify import DIFFERENT, EXACT, SAMPLING, UNCOMPARABLE, verify

    figures = args.folder / "figures"
    outcomes, versions = verify(figures if figures.is_dir() else args.folder, paths.FIGURES)
    for name, outcome in outcomes.items():
        print(f"{name}: {outcome.status}")
        shown = outcome.notes if args.all else outcome.notes[:_CELLS_SHOWN]
        for note in shown:
            print(f"  {note}")
        if hidden := len(outcome.notes) - len(shown):
            print(f"  and {hidden} more (--all names them)")
    print(*versions, sep="\n")
    statuses = [outcome.status for outcome in outcomes.values()]
    worst = next(s for s in (DIFFERENT, SAMPLING, EXACT, UNCOMPARABLE) if s in statuses)
    compared = len(statuses) - statuses.count(UNCOMPARABLE)
    print(f"Your run {worst} ({compared} of its {len(statuses)} notebooks compared, times aside).")
    return int(worst in (DIFFERENT, UNCOMPARABLE))
