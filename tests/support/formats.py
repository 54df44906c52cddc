"""Writes a sample of each saved format that `tests/data/formats` lacks. All its data is simulated.

    PYTHONPATH=tests .venv/bin/python -m support.formats

Run it after raising a format's version. The sample of a released version is never written again.
"""

import json

import markerscope.core as ms
from markerscope.core.cohort.shaping import replay
from markerscope.core.cohort.steps import Filter, SetRoles
from markerscope.core.workspace.saved import VERSION, Answers, CutoffRule, SavedWork
from support.cohorts import simulated
from support.shared import DATA

FORMATS = DATA / "formats"


def every_kind_of_work():
    """A shaped cohort with a remedy in its log, a run, and one of each further result."""
    table = simulated(n=60, markers=5, studies=2).table.rename(columns={"y": "died"})
    died = table["died"] == "yes"
    table = table.assign(leak=100.0 * died + table["m4"], grade=["mild", "mild", "severe"] * 20)
    original = ms.from_table(table, name="simulated ward").but(simulated=True)
    steps = [
        Filter(column="age", test=">=", values=(25,)),
        SetRoles(changes={"severity": "grade"}, severity_order=("mild", "severe")),
    ]
    cohort = replay(original, steps)
    recipe = ms.Recipe(
        name="simulated example", seed=7, harmonise="standardise", size=3, repeats=2, subsamples=4
    )
    run = ms.discover(cohort, recipe)
    later = simulated(n=40, markers=5, seed=1).but(name="simulated later ward")
    return SavedWork(
        cohorts={cohort.name: cohort},
        originals={cohort.name: original},
        active=cohort.name,
        recipes={cohort.name: recipe},
        runs=[run],
        signatures={run.signature.name: run.signature},
        cutoffs={run.held_out.key: ms.Cutoffs(rule_out=0.2, rule_in=0.6)},
        rules={run.held_out.key: CutoffRule(rule=ms.Cost(miss=4), prevalence=0.1)},
        answers={"scoring": Answers(options=ms.ScoringOptions(factors={"m0": 1.5}), reference=cohort.name)},
        choices={"signature": f"Discovered in {cohort.name}"},
        analyses={
            "stability": ms.stability(cohort, recipe),
            "resplit": ms.resplit(cohort, ["m0", "m1"], repeats=10),
            "nested resplit": ms.nested_resplit(cohort, recipe, repeats=3),
            "permutation": ms.permutation_test(run, shuffles=19),
            "sizes": ms.size_curve(cohort, recipe, sizes=[1]),
            "validation": ms.validate(run.signature, later, options=ms.ScoringOptions(factors={"m0": 1.5})),
        },
    )


def summary(work):
    """What any later release must still find in the work."""
    cohort, (run,) = work.cohorts[work.active], work.runs
    return {
        "hash": cohort.hash,
        "n": cohort.n,
        "auc": round(run.auroc.auc, 12),
        "markers": list(work.signatures[run.signature.name].markers),
        "analyses": {key: type(result).__name__ for key, result in work.analyses.items()},
    }


def write_missing():
    work = every_kind_of_work()
    (run,) = work.runs
    recipe = run.recipe.but(cohort=run.cohort.plan)
    samples = {
        f"workspace-{VERSION}.markerscope": work.to_bytes(),
        f"workspace-{VERSION}.expected.json": (json.dumps(summary(work), indent=2) + "\n").encode(),
        f"recipe-{recipe.version}.json": recipe.to_json().encode(),
        f"signature-{run.signature.version}.json": run.signature.to_json().encode(),
    }
    for name, content in samples.items():
        if not (FORMATS / name).exists():
            (FORMATS / name).write_bytes(content)
            print("Wrote", name)


if __name__ == "__main__":
    write_missing()
