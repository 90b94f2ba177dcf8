"""Every checkable claim of the CPSO paper, weighed against our trials."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, product

import numpy as np
import pandas as pd

from swarmelm.data.uci import load_uci
from swarmelm.papers.published import (
    CPSO_DATA,
    CPSO_METHODS,
    CPSO_PLACES,
    CPSO_RESULTS,
    CPSO_TRIALS,
)
from swarmelm.papers.resampling import ahead, indistinct, significant, wider
from swarmelm.papers.verdicts import (
    ACCURACY_MARGIN,
    Claim,
    Evidence,
    alike,
    all_of,
    fact,
    higher,
    judge,
    no_lower,
    same_mean,
)
from swarmelm.study.experiment import by_trial

__all__ = ["attainable", "cpso_claims", "verdicts_by_reading"]

ELM, PSO, GC, S, H, GCH, LM = CPSO_METHODS
SWARMS, NEW = (PSO, GC, S, H, GCH), (GC, S, H, GCH)
Pairs = list[tuple[str, str]]
Statement = tuple[str, Pairs, bool]  # its words, its pairs, and whether they are said to be alike
_claim = partial(Claim, "CPSO")


def _names(methods: Sequence[str]) -> str:
    groups = {SWARMS: "the five swarms", NEW: "the four new swarms"}
    listed = " and ".join(filter(None, [", ".join(methods[:-1]), methods[-1]]))
    return groups.get(tuple(methods), listed)


def _beat(winners: Sequence[str], *losers: str) -> Statement:
    verb = "beat" if len(winners) > 1 else "beats"
    return f"{_names(winners)} {verb} {_names(losers)}", list(product(winners, losers)), False


def _alike(*methods: str) -> Statement:
    return f"{_names(methods)} are alike", list(combinations(methods, 2)), True


def _like(methods: Sequence[str], other: str) -> Statement:
    return f"{_names(methods)} are each like {other}", list(product(methods, [other])), True


def _best(method: str) -> Statement:
    return f"{method} is best", [(method, m) for m in CPSO_METHODS if m != method], False


_LM_WORST = ("LM is worst", [(method, LM) for method in CPSO_METHODS[:-1]], False)

# The prose beside Tables 3 to 8: what it says of Wilcoxon's test, and of the means alone.
# Its "cooperative" methods are all four new ones, GCPSO included, as section 4 opens by saying.
WILCOXON = {
    "cancer": [_beat(SWARMS, ELM), _beat(SWARMS, LM), _alike(*SWARMS), _beat([ELM], LM)],
    "diabetes": [_beat(SWARMS, ELM), _beat(SWARMS, LM), _alike(*SWARMS), _alike(ELM, LM)],
    "ecoli": [_beat([GCH], ELM), _like([PSO, GC, S, H], ELM), _like([GC, S, H], PSO)],
    "glass": [
        *(_beat([H], other) for other in (ELM, PSO, LM)),
        _like([GC, S, GCH], PSO),
        *(_beat([GC, S, GCH], other) for other in (ELM, LM)),
    ],
    "heart": [
        *(_beat([GCH], other) for other in (ELM, PSO, LM)),
        _like([GC, S, H], GCH),
        *(_beat(NEW, other) for other in (ELM, LM)),
    ],
    # The text lists CPSO-H on both sides; its table suggests that the second is CPSO-S.
    "iris": [_beat([PSO, H, GCH], ELM), _like([GC, S], ELM), _LM_WORST],
}
ORDER = {
    "cancer": [_best(GCH)],
    "diabetes": [_best(GC), _beat(NEW, ELM, PSO, LM)],
    "ecoli": [_best(GCH), _beat([GC, S, H], PSO, ELM), _LM_WORST],
    "glass": [_best(H), _beat([GC, S, GCH], PSO), _LM_WORST],
    "heart": [_best(GCH)],
    "iris": [_best(GCH), _beat(SWARMS, ELM, LM)],
}
CONCLUSIONS = {
    "Abstract, section 5": _beat(NEW, ELM),
    "Sections 4 and 5": _best(GCH),
    "Section 5": _beat(NEW, LM),
}


def cpso_claims(results: pd.DataFrame, test: str = "signed-rank") -> Iterator[Claim]:
    """Yield the claims about the data sets in ``results``, with Wilcoxon's ``test``."""
    tables = dict(list(results.groupby("dataset", sort=False)))
    scores = {name: by_trial(table, "accuracy") for name, table in tables.items()}
    for name, table in scores.items():
        place, title = CPSO_PLACES[name], name.title()
        for method, paper in CPSO_RESULTS.loc[name].iterrows():
            mean, sd, ours = paper["paper_accuracy"], paper["paper_sd"], table[method]
            yield _claim(
                place,
                "mean",
                f"{title}: accuracy of {method}",
                f"{mean:.2f} ± {sd:.2f}",
                f"{ours.mean():.2f} ± {ours.std():.2f}",
                same_mean(ours, mean, sd, CPSO_TRIALS),
            )
        for kind, statements in (("Wilcoxon", WILCOXON), ("comparison", ORDER)):
            for words, pairs, said_alike in statements[name]:
                weighed = _weigh({name: table}, pairs, said_alike, test, tested=kind == "Wilcoxon")
                yield _claim(f"Beside {place}", kind, f"{title}: {words}", *weighed)
        if name in ("ecoli", "glass"):
            yield _unstable(name, table)
        if name in ("cancer", "heart"):  # the two sets where the swarms have fewer nodes
            pairs = list(product(NEW, [ELM]))
            evidence = all_of(no_lower(table[a], table[b], ACCURACY_MARGIN) for a, b in pairs)
            sentences = (ahead(table[a], table[b], ACCURACY_MARGIN) for a, b in pairs)
            evidence = evidence.printed_if(*sentences)
            gaps = _weigh({name: table}, pairs, True, test)[:2]
            words = f"{title}: with fewer nodes, {_names(NEW)} do as well as ELM"
            yield _claim("Section 3", "comparison", words, *gaps, evidence)
    for place, (words, pairs, _) in CONCLUSIONS.items():
        weighed = _weigh(scores, pairs, False, test)
        yield _claim(place, "comparison", f"On every data set, {words}", *weighed)
    seconds = [by_trial(table, "seconds").dropna() for table in tables.values()]
    quicker = sum(table[ELM].median() < table[LM].median() for table in seconds)
    evidence = fact(quicker == len(seconds))  # A p-value on times would differ from run to run.
    yield _claim(
        "Abstract",
        "comparison",
        "ELM trains faster than LM",
        "on every data set",
        f"on {quicker} of {len(seconds)} data sets",
        evidence.printed_if(*(ahead(table[LM], table[ELM]) for table in seconds)),
        core=False,
    )
    yield from internal_checks()


def _weigh(
    scores: dict[str, pd.DataFrame], pairs: Pairs, said_alike: bool, test: str, tested: bool = False
) -> tuple[str, str, Evidence]:
    """Return the published gaps, ours, and the evidence on all the pairs together.

    Where the paper has ``tested`` a lead, a study must find it significant to print the sentence.
    """
    published, ours, parts = [], [], []
    for (name, table), (first, second) in product(scores.items(), pairs):
        paper = CPSO_RESULTS.loc[name].loc[[first, second]]
        gap = float(paper["paper_accuracy"] @ [1, -1])
        error = float(np.hypot(*paper["paper_sd"]) / np.sqrt(CPSO_TRIALS))
        published.append(gap)
        a, b = table[first].rename(f"On {name.title()}, {first}"), table[second]
        ours.append(a.mean() - b.mean())
        if said_alike:
            parts.append(alike(a, b, ACCURACY_MARGIN, test).printed_if(indistinct(a, b, test)))
        else:
            sentence = significant(a, b, test) if tested else ahead(a, b)
            parts.append(higher(a, b, (gap, error), test).printed_if(sentence))
    return _span(published), _span(ours), all_of(parts)


def _span(gaps: list[float]) -> str:
    if len(gaps) == 1:
        return f"gap {gaps[0]:+.2f}"
    return f"gaps {min(gaps):+.2f} to {max(gaps):+.2f}"


def _unstable(name: str, table: pd.DataFrame) -> Claim:
    def spread(sd: pd.Series) -> str:
        return f"sd {sd[LM]:.2f}, others up to {sd.drop(LM).max():.2f}"

    strays = (table - table.median()).abs()
    return _claim(
        f"Beside {CPSO_PLACES[name]}",
        "comparison",
        f"{name.title()}: LM is unstable, with a wider spread than each ELM's",
        spread(CPSO_RESULTS.loc[name, "paper_sd"]),
        spread(table.std()),
        all_of(
            higher(strays[LM], strays[method]).printed_if(wider(table[LM], table[method]))
            for method in CPSO_METHODS[:-1]
        ),
        core=False,
    )


def attainable(mean: float, test_rows: int, trials: int) -> bool:
    """Say whether whole numbers of right answers can print as ``mean``, rounded or cut off."""
    hundredths, answers = round(100 * mean), test_rows * trials
    least_right = -(-(2 * hundredths - 1) * answers // 20_000)
    return 10_000 * least_right < (hundredths + 1) * answers


def internal_checks() -> Iterator[Claim]:
    """Yield the claims that the paper's own numbers, or the data files, settle."""

    def check(place: str, words: str, published: str, ours: str, holds: bool) -> Claim:
        return _claim(place, "internal", words, published, ours, fact(holds), core=False)

    means = CPSO_RESULTS["paper_accuracy"].unstack()
    for name, paper in CPSO_DATA.iterrows():
        X, y = load_uci(name)
        printed = paper[["rows", "features", "classes"]].tolist()
        found = [*X.shape, y.nunique()]
        dealt = paper[["train", "validation", "test"]].sum()
        yield check(
            "Table 2",
            f"{name.title()}: rows, features and classes",
            ", ".join(map(str, printed)),
            ", ".join(map(str, found)),
            printed == found and dealt == len(X),
        )
        if paper["test"] * CPSO_TRIALS < 20_000 / 3:  # with more answers, any mean is attainable
            count = sum(attainable(mean, paper["test"], CPSO_TRIALS) for mean in means.loc[name])
            yield check(
                CPSO_PLACES[name],
                f"{name.title()}: the means can come from {CPSO_TRIALS} trials "
                f"of {paper['test']} test rows",
                f"{means.shape[1]} means",
                f"{count} can",
                count == means.shape[1],
            )
    wins = int((means.idxmax(axis=1) == GCH).sum())
    words = f"{GCH} has the best published mean on every data set"
    yield check("Section 5", words, f"{len(means)} sets", f"{wins} sets", wins == len(means))


def verdicts_by_reading(results: pd.DataFrame) -> pd.DataFrame:
    """Judge the CPSO claims once for each reading, with the methods that it changes swapped in."""
    default, judged = results[results["reading"] == "default"], {}
    for reading, changed in results.groupby("reading", sort=False):
        swapped = pd.concat([changed, default]).drop_duplicates(["dataset", "method", "trial"])
        judged[reading] = judge(cpso_claims(swapped))
    judged["rank-sum test"] = judge(cpso_claims(default, "rank-sum"))
    table = pd.concat(judged, names=["reading"]).reset_index(level=0).query("kind != 'internal'")
    usual = table[table["reading"] == "default"].set_index("claim")["verdict"]
    return table.assign(default_verdict=table["claim"].map(usual)).reset_index(drop=True)
