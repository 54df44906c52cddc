import pytest

from markerscope.core.errors import UserError
from markerscope.core.explore.sample_size import riley
from support.reference import cases

GIVEN = {"cstatistic": "auc", "csrsquared": "r2", "nagrsquared": "nagelkerke"}


@cases("sample_size", real=False)
def test_matches_pmsampsize(case):
    args, expected = case.args, case.expected
    shared = {name: args[name] for name in ("parameters", "prevalence", "shrinkage")}
    result = riley(**shared, **{GIVEN[args["given"]]: args["value"]})
    if args["given"] == "cstatistic":
        assert result.r2 == pytest.approx(expected["cox_snell_r2"], abs=1e-3)
        assert result.n == pytest.approx(expected["n"], rel=0.03)
        result = riley(**shared, r2=expected["cox_snell_r2"])
    assert list(result.by_criterion) == expected["n_by_criterion"]
    assert (result.n, result.events) == (expected["n"], expected["events_rounded_up"])
    assert (result.max_r2, result.shrinkage) == pytest.approx(
        (expected["max_r2"], expected["final_shrinkage"])
    )


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"auc": 0.5}, "AUROC"),
        ({"r2": 0.7}, "R²"),
        ({}, "exactly one"),
        ({"auc": 0.8, "prevalence": 0}, "prevalence"),
    ],
)
def test_impossible_inputs_are_named(given, named):
    with pytest.raises(UserError, match=named):
        riley(**{"parameters": 3, "prevalence": 0.1, **given})
