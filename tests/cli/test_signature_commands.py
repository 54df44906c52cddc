import csv
import json

import pytest
from click.testing import CliRunner

from markerscope.core.scoring import score
from markerscope.dashboard.cli.main import main
from support.signatures import changed, fitted, laboratory


@pytest.fixture(scope="module")
def signature():
    return fitted(laboratory()).signature


@pytest.fixture(autouse=True)
def folder(signature, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    signature.save("signature.json")
    for name, seed in {"train": 0, "a": 1, "b": 2}.items():
        laboratory(seed=seed).table.rename(columns={"y": "died"}).to_csv(f"{name}.csv", index=False)
    return tmp_path


def run(line, *, fails=False):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.stderr if fails else result.stdout


def test_validate():
    result = json.loads(run("validate signature.json a.csv b.csv train.csv --json"))
    assert [(c["name"], c["n"], c["basis"]) for c in result["cohorts"]] == [
        ("a", 200, "external"),
        ("b", 200, "external"),
        ("train", 200, "apparent"),
    ]
    low, high = result["pooled"]["ci"]
    assert result["pooled"]["k"] == 2 and 0.8 < low < result["pooled"]["auc"] < high < 1
    text = run("validate signature.json a.csv b.csv")
    assert "across 2 studies" in text and "SOFA" in text and "locked cut-offs" in text


def test_a_published_name_or_a_clear_error():
    assert len(json.loads(run("validate viral-six simulated-viral-retrospective --json"))["cohorts"]) == 6
    assert "viral-six and trauma-three" in run("validate nothing.json a.csv", fails=True)
    assert "not a signature file" in run("validate a.csv a.csv", fails=True)
    assert "lacks DEFA4" in run("score viral-six a.csv", fails=True)


def test_other_units_stop_and_name_the_remedy():
    cohort = laboratory(seed=1)
    changed(cohort, LDH=cohort.table["LDH"] / 60).table.rename(columns={"y": "died"}).to_csv(
        "si.csv", index=False
    )
    assert "--factor" in run("validate signature.json si.csv", fails=True)
    converted = json.loads(run("validate signature.json si.csv --factor LDH=60 --json"))
    assert converted["pooled"] == json.loads(run("validate signature.json a.csv --json"))["pooled"]
    assert "factors" in run("validate signature.json si.csv --factor LDH=lots", fails=True)


def test_score_one_row_as_in_the_batch(signature, folder):
    batch = json.loads(run("score signature.json a.csv --json"))["patients"]
    assert [row["risk"] for row in batch] == pytest.approx(score(signature, laboratory(seed=1)).values)
    crp, ldh, sodium = laboratory(seed=1).table.iloc[0, :3]
    (folder / "one.csv").write_text(f"patient_id,CRP,LDH,sodium\n=1+1,{crp},{ldh},{sodium}\n")
    (row,) = csv.DictReader(run("score signature.json one.csv").splitlines())
    assert (float(row["risk"]), row["band"]) == (pytest.approx(batch[0]["risk"]), batch[0]["band"])
    assert row["id"] == "'=1+1"


def test_score_reads_decimal_commas_and_detection_limits(folder):
    (folder / "messy.csv").write_text("id;crp;LDH;Sodium\nA;<5,0;210;139,5\nB;88,2;450;134,0\n")
    (folder / "clean.csv").write_text("id,CRP,LDH,sodium\nB,88.2,450,134\n")
    messy, clean = (json.loads(run(f"score signature.json {name}.csv --json")) for name in ("messy", "clean"))
    assert messy["patients"][1] == clean["patients"][0]
    assert messy["patients"][0]["band"] == "low" and not messy["patients"][0]["flags"]


def test_a_lone_patient_is_scored_against_reference_samples(folder):
    (folder / "one.csv").write_text("id,DEFA4,BATF,HK3,TGFBI,LY86,HLA-DPB1\nA,9.1,7.2,9.5,8.1,7.7,9.2\n")
    assert "--reference" in run("score viral-six one.csv", fails=True)
    (patient,) = json.loads(run("score viral-six one.csv --reference simulated-viral-assay --json"))[
        "patients"
    ]
    assert patient["risk"] is None and patient["score"] == pytest.approx(
        sum(patient["contributions"].values())
    )


def test_transfer_saves_a_signature_that_validates():
    result = json.loads(run("transfer viral-six simulated-viral-assay --out rapid.json --json"))
    assert result["n"] == 61 and result["r"] > 0.95
    assert json.loads(run("validate rapid.json simulated-viral-assay --json"))["pooled"]["auc"] > 0.8
    assert "opposite" in run("transfer viral-six simulated-viral-assay --higher-is-more", fails=True)
