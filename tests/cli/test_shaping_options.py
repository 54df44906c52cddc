import json

import pytest
from click.testing import CliRunner

from markerscope.core.signature import Origin, Signature, Term
from markerscope.dashboard.cli.main import main
from markerscope.data_samples.samples import SAMPLES

VIRAL = SAMPLES["simulated-viral"].build().table.query("group == 'patient'")


def inspect(*arguments):
    result = CliRunner().invoke(main, ["inspect", *map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_filters_and_an_outcome_from_grades():
    filters = ["--where", "age >= 40", "--where", "study!=S01,S02", "--where", "CRP!="]
    result = inspect("simulated-viral", *filters, "--outcome-from", "severity=critical,fatal")
    kept = VIRAL.query("age >= 40 and study not in ['S01', 'S02'] and CRP == CRP")
    assert (result["n"], result["events"]) == (len(kept), (kept["severity"] >= "critical").sum())


def test_keep_by_a_signature_file_and_restrict_to_a_panel_file(tmp_path):
    Signature(name="one", terms=(Term(name="HK3", coefficient=1),), origin=Origin(kind="typed")).save(
        tmp_path / "one.json"
    )
    (tmp_path / "panel.txt").write_bytes(b"\xef\xbb\xbfSEPP1\r\n batf \r\n\r\n")
    result = inspect(
        "simulated-viral", "--keep-score", f"{tmp_path / 'one.json'}>=9", "--panel", tmp_path / "panel.txt"
    )
    assert (result["n"], result["markers"]) == ((VIRAL["HK3"] >= 9).sum(), ["BATF", "SELENOP"])


def test_mods_from_a_file_without_an_outcome(tmp_path):
    SAMPLES["simulated-trauma"].build().table.drop(columns="MODS").to_csv(tmp_path / "t.csv", index=False)
    result = inspect(tmp_path / "t.csv", "--mods", "SOFA_day*", "--complete-follow-up", "--time-point", "T1")
    assert (result["n"], result["events"]) == (61, 35)
    assert {name[-3:] for name in result["markers"]} == {"_T1"}


def test_undo_a_remedy(tmp_path):
    table = SAMPLES["simulated-trauma"].build().table
    table.assign(XYZ=table["MODS"].map({"yes": 7, "no": 3})).to_csv(tmp_path / "t.csv", index=False)
    assert "XYZ" not in inspect(tmp_path / "t.csv")["markers"]
    assert "XYZ" in inspect(tmp_path / "t.csv", "--undo-remedy", "giveaway=XYZ")["markers"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--where", "age"], "in quotes"),
        (["--keep-score", "CRP>=high"], "needs a number"),
        (["--keep-score", "absent.json>=1"], "absent.json"),
        (["--outcome-from", "severity="], "needs a value"),
        (["--role", "colour=sex"], "covariates, control or severity"),
        (["--panel", "absent.txt"], "absent.txt"),
    ],
)
def test_a_bad_option_is_one_message(arguments, named):
    result = CliRunner().invoke(main, ["inspect", "simulated-viral", *arguments])
    assert (result.exit_code, result.stdout) == (1, "")
    assert named in result.stderr
