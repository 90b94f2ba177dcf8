"""The commands ``compare``, ``fit`` and ``predict``, which work on a user's own file."""

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import swarmelm
from swarmelm.atomic import write_atomically

if TYPE_CHECKING:
    from swarmelm.data.files import Problem

_READER_OPTIONS = (
    *("header", "skip_rows", "separator", "decimal", "encoding", "sheet", "missing"),
    *("categorical", "drop", "keep"),
)


def add_commands(subparsers: Any) -> None:
    summary = "run the papers' protocol on your file: does a swarm beat a plain ELM there?"
    parser = subparsers.add_parser("compare", help=summary, description=summary)
    _add_training_file(parser)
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

    summary = "fit a model on your file and save it with its preprocessing"
    parser = subparsers.add_parser("fit", help=summary, description=summary)
    _add_training_file(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="MODEL", help="the file to write")
    add(
        "--method",
        default="auto",
        metavar="NAME",
        help="auto (the default; it tunes itself), elm, or an optimiser such as pso or fwa",
    )
    add("--nodes", type=int, metavar="K", help="hidden nodes; for auto, the most it may use")
    add("--seed", type=int, default=0, metavar="S", help="the random seed (default: 0)")
    parser.set_defaults(handler=_fit)

    summary = "predict the target of each row of a file, as CSV"
    parser = subparsers.add_parser("predict", help=summary, description=summary)
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file written by swarmelm fit")
    add("file", type=Path, metavar="FILE", help="the rows to predict, with or without the target")
    add("-o", "--output", type=Path, metavar="CSV", help="write here, not to standard output")
    _add_reader_flags(parser)
    parser.set_defaults(handler=_predict)


def _add_training_file(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, ARFF, KEEL, LIBSVM, .mat, Excel or Parquet")
    add("--target", metavar="COL", help="a name, or a position from 0 (default: the last column)")
    add("--task", choices=("classification", "regression"), help="default: as the target suggests")
    add = _add_reader_flags(parser).add_argument
    add(
        "--categorical",
        action="append",
        metavar="COL",
        help="read a column's numbers as categories",
    )
    add("--drop", action="append", metavar="COL", help="leave a column out")
    add(
        "--keep", action="append", metavar="COL", help="keep a column that looks like an id or text"
    )


def _add_reader_flags(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group(
        "reading the file", "Ordinary files need none of these. Repeat a flag for several values."
    )
    add = group.add_argument
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--skip-rows", type=int, metavar="N", help="lines to ignore at the top")
    add("--separator", metavar="CHAR", help="one character, 'tab' or 'space'")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
    add("--sheet", metavar="NAME", help="a workbook's sheet, or a .mat file's variables as X,y")
    add("--missing", action="append", metavar="TEXT", help="another way to write a missing value")
    return group


def _reader_options(args: argparse.Namespace) -> dict[str, Any]:
    return {
        name: value for name in _READER_OPTIONS if (value := getattr(args, name, None)) is not None
    }


def _load(args: argparse.Namespace) -> "Problem":
    from swarmelm.data.files import load_problem

    problem = load_problem(args.file, args.target, args.task, **_reader_options(args))
    print(problem.describe(), file=sys.stderr)
    return problem


def _compare(args: argparse.Namespace) -> None:
    from swarmelm.report.execute import execute_notebooks
    from swarmelm.report.page import OWN_DATA, build_report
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
    _load(args)
    parameters = {
        "file": str(file),
        "target": args.target,
        "task": args.task,
        "reader": _reader_options(args),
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
    _print(f"{page}\n{verdict.strip()}\n")


def _fit(args: argparse.Namespace) -> None:
    from swarmelm.checks import check_choice, check_count
    from swarmelm.optimize import OPTIMIZERS
    from swarmelm.study.model_file import Model

    method = args.method.lower()
    check_choice("--method", method, ["auto", "elm", *OPTIMIZERS])
    check_count("--nodes", args.nodes, optional=True)
    check_count("--seed", args.seed, 0)
    _check_output(args.output, args.file)
    problem = _load(args)

    settings: dict[str, Any] = {"random_state": args.seed}
    if args.nodes is not None:
        settings["max_hidden" if method == "auto" else "n_hidden"] = args.nodes
    if method != "elm":
        settings["verbose"] = sys.stderr.isatty()
    if method in OPTIMIZERS:
        settings["optimizer"] = method
    family = {"auto": "AutoELM", "elm": "ELM"}.get(method, "SwarmELM")
    kind = "Classifier" if problem.task == "classification" else "Regressor"
    model = Model.fit(problem, getattr(swarmelm, family + kind)(**settings))
    _write(args.output, model.to_bytes())
    nodes = len(model.estimator.output_weights_)
    print(f"Saved {args.output}: {family + kind}, {nodes} hidden nodes.", file=sys.stderr)


def _predict(args: argparse.Namespace) -> None:
    from swarmelm.data.files import spreadsheet_safe
    from swarmelm.data.files.matching import read_features
    from swarmelm.data.files.problem import describe_features, note_lines
    from swarmelm.data.files.raw import Options
    from swarmelm.study.model_file import Model

    if args.output:
        _check_output(args.output, args.file, args.model)
    model = Model.load(args.model)
    options = _reader_options(args)
    options["missing"] = [*model.missing, *options.get("missing", ())]
    X, notes = read_features(args.file, model.schema, Options(**options))
    task = "classification" if hasattr(model.estimator, "classes_") else "regression"
    lines = [describe_features(args.file.name, X), f"Target: {model.target!r}; task: {task}."]
    print(*lines, *note_lines(notes), sep="\n", file=sys.stderr)

    predicted = model.predict(X)
    if model.spellings:
        predicted = predicted.astype(str).map(model.spellings)
    text = spreadsheet_safe(predicted.to_frame()).to_csv(index=False, lineterminator="\n")
    if args.output:
        # Excel takes a CSV file for UTF-8 only if it begins with a byte-order mark.
        _write(args.output, text.encode("utf-8" if text.isascii() else "utf-8-sig"))
    else:
        _print(text)


def _check_output(output: Path, *inputs: Path) -> None:
    """Refuse before the work is done, not after."""
    if output.is_dir():
        raise ValueError(f"-o needs a file's name, and {output} is a folder")
    for path in inputs:
        if output.is_file() and path.exists() and output.samefile(path):
            raise ValueError(f"-o {output} would overwrite the input {path}; choose another name")
    folder = next(parent for parent in output.resolve().parents if parent.exists())
    if not _is_stream(output) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise OSError(f"cannot write {output}: {folder} is not a folder open to writing")


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _write(path: Path, content: bytes) -> None:
    if _is_stream(path):  # such as /dev/null, which a rename would replace
        path.write_bytes(content)
    else:
        write_atomically(path.resolve(), content)


def _print(text: str) -> None:
    """Write UTF-8 to standard output, whose own encoding may have no room for a label."""
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
    else:
        sys.stdout.write(text)
