"""The commands that make and use a saved model."""

import argparse
import sys
from pathlib import Path
from typing import Any

import swarmelm
from swarmelm.cli import reading


def add_commands(subparsers: Any) -> None:
    summary = "fit a model on your file and save it with its preprocessing"
    parser = subparsers.add_parser("fit", help=summary, description=summary)
    reading.add_training_file(parser)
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
    reading.add_reader_flags(parser)
    parser.set_defaults(handler=_predict)


def _fit(args: argparse.Namespace) -> None:
    from swarmelm.checks import check_choice, check_count
    from swarmelm.model import Model
    from swarmelm.optimize import OPTIMIZERS

    method = args.method.lower()
    check_choice("--method", method, ["auto", "elm", *OPTIMIZERS])
    check_count("--nodes", args.nodes, optional=True)
    check_count("--seed", args.seed, 0)
    reading.check_output(args.output, args.file)
    problem = reading.load(args)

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
    reading.write(args.output, model.to_bytes())
    nodes = len(model.estimator.output_weights_)
    print(f"Saved {args.output}: {family + kind}, {nodes} hidden nodes.", file=sys.stderr)


def _predict(args: argparse.Namespace) -> None:
    from swarmelm.data.files import spreadsheet_safe
    from swarmelm.data.files.matching import read_features
    from swarmelm.data.files.problem import describe_features, note_lines
    from swarmelm.data.files.raw import Options
    from swarmelm.model import Model

    if args.output:
        reading.check_output(args.output, args.file, args.model)
    model = Model.load(args.model)
    options = reading.reader_options(args)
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
        reading.write(args.output, text.encode("utf-8" if text.isascii() else "utf-8-sig"))
    else:
        reading.print_text(text)
