"""The command ``compare``."""

import argparse
import sys
from pathlib import Path
from typing import Any

from swarmelm.cli import reading


def add_commands(subparsers: Any) -> None:
    summary = "run the papers' protocol on your file: does a swarm beat a plain ELM there?"
    parser = subparsers.add_parser("compare", help=summary, description=summary)
    reading.add_training_file(parser)
    add = parser.add_argument
    add("--methods", nargs="+", metavar="NAME", help="the methods to compare with the controls")
    add("--group", metavar="COL", help="keep the rows of one subject on one side of each split")
    add("--ordered", action="store_true", default=None, help="always test on later rows")
    add("--lags", type=int, metavar="N", help="forecast the target from the N rows before")
    add("--test", type=Path, metavar="FILE", help="test on this file's rows")
    add("--cv", type=int, metavar="K", help="repeat K stratified folds until there are --trials")
    add(
        "--metric",
        metavar="NAME",
        help="accuracy, balanced-accuracy, f1, auc or mcc; for a number, rmse, mae, r2 or mape",
    )
    add("--trials", type=int, metavar="N", help="splits, the same for every method")
    add("--seed", type=int, metavar="S", help="the seed that every trial's own is drawn from")
    add("--nodes", type=int, metavar="K", help="hidden nodes of every ELM but AutoELM")
    add("--evals", type=int, metavar="N", help="the fitness evaluations that each search may use")
    add("--jobs", type=int, metavar="J", help="worker processes (default: one a core)")
    add("--out", type=Path, metavar="DIR", help="the folder for results (default: FILE-results)")
    add("--scheduler", metavar="ADDRESS", help="run the trials on this Dask scheduler")
    parser.set_defaults(handler=_compare)


def _compare(args: argparse.Namespace) -> None:
    from swarmelm.batch.catalogue import notebook_path, parameters_cell
    from swarmelm.batch.execute import execute_notebooks
    from swarmelm.batch.page import OWN_DATA, build_report
    from swarmelm.batch.parameters import declarations
    from swarmelm.batch.standard import standard_parameters
    from swarmelm.study.cautions import cautions
    from swarmelm.study.experiment import Experiment
    from swarmelm.study.own_data import TRIALS, check_methods, design_of

    methods = None
    if args.methods is not None:
        methods = [name for names in args.methods for name in names.lower().split(",") if name]
        check_methods(methods)
    out = (args.out or Path(f"{args.file.absolute().stem}-results")).expanduser().resolve()
    for file in filter(None, (args.file, args.test)):
        if file.exists() and not (file.is_file() or file.is_dir()):
            raise ValueError(f"compare reads {file} twice, so it must be a file, not a pipe")
        if any(file.resolve().is_relative_to(out / part) for part in ("figures", "notebooks")):
            raise ValueError(f"the results in {out} could overwrite {file.name}; choose --out")
    # The notebook does all this again, but a refusal should come before anything is written.
    problem = reading.load(args, aside=[args.group] if args.group else [], series=bool(args.lags))
    if test := args.test and problem.read_like(args.test):
        print(test.describe(), file=sys.stderr)
    splitting = {"ordered": args.ordered, "cv": args.cv, "lags": args.lags}
    trials = Experiment(args.trials or TRIALS).trials
    cautions(design_of(problem, test, trials=trials, **splitting), args.metric)
    parameters = {
        **splitting,
        "file": args.file.absolute(),
        "test_file": args.test and args.test.absolute(),
        "group": args.group,
        "metric": args.metric,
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
    # The user may have saved the notebook with the values for another file.
    saved = declarations(parameters_cell(notebook_path(OWN_DATA)))
    usual = standard_parameters(OWN_DATA).items()
    given = {name: kind.default for name, kind in usual if saved.get(name, kind) != kind}
    given |= {name: value for name, value in parameters.items() if value is not None}
    root = execute_notebooks([OWN_DATA], given)
    page = build_report(root)
    verdict = (root / "figures" / f"{OWN_DATA}_verdict.txt").read_text(encoding="utf-8")
    reading.print_text(f"{page}\n{verdict.strip()}\n")
