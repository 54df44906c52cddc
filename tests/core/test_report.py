import re
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import markerscope.core as ms
from markerscope.core.cohort.cohort import Change
from markerscope.core.cohort.load import Upload
from markerscope.core.cohort.shaping import apply_step, replay
from markerscope.core.cohort.steps import Filter, KeepRows, KeepTimes
from markerscope.core.report.document import Flow, Text
from markerscope.data_samples.cohorts import open_cohort
from support.cohorts import MARKUP, hostile, simulated
from support.reports import Page, every_text, pdf_text, squeezed, workbook_cells
from support.shared import shared

QUICK = ms.Recipe(repeats=2, size=3, configurations=10, subsamples=4, seed=11)


@pytest.fixture(scope="module")
def run():
    return ms.discover(simulated(n=120, markers=6).but(credit="From the Example Study."), QUICK)


@pytest.fixture(scope="module")
def analyses(run):
    cohort, others = (
        run.cohort,
        [simulated(n=60, markers=6, seed=seed).but(name=f"c{seed}") for seed in (1, 2)],
    )
    return (
        ms.stability(cohort, QUICK),
        ms.resplit(cohort, ["m0", "m1"], repeats=50),
        ms.nested_resplit(cohort, QUICK, repeats=5),
        ms.permutation_test(run, shuffles=19),
        ms.size_curve(cohort, QUICK, sizes=[1]),
        ms.validate(run.signature, *others),
    )


@pytest.fixture(scope="module")
def full(run, analyses):
    return ms.build_report(run, *analyses, runs_tried=4)


def prose(report, section=None):
    blocks = (block for one in report.sections if section in (None, one.title) for block in one.blocks)
    return " ".join(block.text for block in blocks if isinstance(block, Text))


def statuses(report):
    return report.tables["TRIPOD+AI checklist"].set_index("Item")["Status"]


def test_every_format_has_the_verdict_the_tables_and_what_made_them(full, run):
    judgement = ms.judge(run.held_out)
    wanted = [judgement.sentence, str(run.auroc), run.cohort.hash, f"numpy {version('numpy')}", "Seed 11"]
    wanted += ["Simulated data", "not a medical device", "From the Example Study.", "Patient flow"]
    for kind, text in every_text(full).items():
        assert [words for words in (*wanted, *full.tables) if squeezed(words) not in text] == [], kind
    pd.testing.assert_frame_equal(
        full.tables["Each comparator, on the patients who have both"], judgement.table()
    )


def test_each_further_result_is_reported_with_its_method(full, analyses):
    stability, *others = analyses
    for sentence in stability.sentence(), *(one.sentence for one in others):
        assert sentence in prose(full)
    methods = prose(full, "Methods")
    for words in "4 stratified subsamples", "50 unstratified", "19 times", "panels of 1 and 3", "c1 and c2":
        assert words in methods
    assert "one of 4 runs" in prose(full, "Summary")


def test_the_page_loads_nothing_and_every_pdf_page_carries_the_notices(full):
    page = Page(full.html())
    assert not page.tags & {"script", "link", "iframe", "object"}
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    assert len(page.figures) > 8
    assert all("Simulated data" in figure for figure in page.figures)
    pages = pdf_text(full.pdf()).split("\f")[:-1]
    assert len(pages) > 5
    assert all("not a medical device. Simulated data" in page for page in pages)


def test_the_workbook_keeps_numbers_as_numbers(full, run):
    numbers = [cell.value for cell in workbook_cells(full.xlsx()) if cell.data_type == "n"]
    for term in run.signature.terms:
        assert pytest.approx(term.coefficient, rel=1e-14) in numbers


def test_the_printed_model_gives_the_signatures_risks():
    plain = simulated(n=120, markers=3)
    table = plain.table.assign(
        m0=np.exp(2 * plain.table["m0"]), m1=plain.table["m1"].mask(plain.table.index < 9)
    )
    run = ms.discover(plain.but(table=table), QUICK)
    (block,) = (
        one for one in ms.build_report(run).blocks if getattr(one, "title", "") == "The signature in full"
    )
    total = float(re.search(r"starts at (\S+)\. ", block.note)[1])
    assert block.frame["Log offset"].notna().any()
    for _, term in block.frame.iterrows():
        values = table[term["Marker"]]
        if pd.notna(term["Log offset"]):
            values = np.log(values.clip(0) + term["Log offset"])
        total += term["Weight"] * (values.fillna(term["If missing"]) - term["Centre"]) / term["Scale"]
    np.testing.assert_allclose(expit(total), run.apparent.values, atol=1e-5)


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        ({}, ["leaving out one study", "elastic net", "median", "between studies"], ["repeated 2 times"]),
        ({"cv": "random", "folds": 4}, ["4-fold cross-validation, repeated 2 times"], ["leaving out"]),
        (
            {"harmonise": "none", "impute": "minimum"},
            ["not harmonised", "minimum"],
            ["median", "standardising"],
        ),
        ({"selector": "correlation", "vary_penalty": True}, ["most correlated", "Balanced"], ["elastic net"]),
        ({"selector": "forward", "log_skewed": False}, ["adding in turn"], ["long upper tail"]),
        ({"selector": "stability", "models": ("unpenalised",)}, ["LASSO", "no penalty"], ["ranked"]),
        ({"selector": "fixed", "panel": ("m0", "m4")}, ["after seeing", "optimistic"], ["candidate"]),
    ],
)
def test_the_methods_follow_what_ran(changes, said, unsaid):
    run = ms.discover(simulated(n=90, markers=5, studies=3), QUICK.but(**changes))
    methods = prose(ms.build_report(run), "Methods")
    assert [words for words in said if words not in methods] == []
    assert [words for words in [*unsaid, "permutation", "shuffled"] if words in methods] == []


def test_tuned_cutoffs_come_with_their_corrected_rates(run):
    for cutoffs, rule, words in (
        (ms.Cutoffs(rule_out=0.2, rule_in=0.55), None, "by hand"),
        (ms.choose_cutoffs(run.held_out, ms.YOUDEN), ms.YOUDEN, "largest sum"),
    ):
        report = ms.build_report(run, cutoffs=cutoffs, rule=rule, prevalence=0.1)
        expected = ms.bands(run.held_out, cutoffs, prevalence=0.1).table()
        pd.testing.assert_frame_equal(report.tables["Bands at the tuned cut-offs"], expected)
        corrected = ms.corrected_rates(run.held_out, cutoffs, rule, prevalence=0.1, seed=11)["rule_out"]
        rates = report.tables["Rates at the cut-offs"].set_index("Measure")["Tuned, corrected"]
        assert rates["Rule-out NPV"] == f"{corrected.npv:.1%}"
        assert words in prose(report, "Methods")


def test_a_locked_signature_is_reported_on_new_patients_at_its_own_cutoffs(run):
    new = simulated(n=50, markers=6, seed=5)
    mixed = new.but(table=pd.concat([new.table, run.cohort.table[:30]], ignore_index=True))
    report = ms.build_report(ms.apply_signature(run.signature, mixed))
    (flow,) = (block for block in report.blocks if isinstance(block, Flow))
    assert flow.stages[-1][0].startswith("50 patients analysed")
    assert flow.stages[-1][1] == "In the signature's training data: 30."
    assert list(report.tables["Rates at the cut-offs"]) == ["Measure", "Locked"]
    assert "no refitting" in prose(report, "Methods")
    assert statuses(report)[["12c", "12g"]].tolist() == ["Not applicable", "Covered"]
    assert "optimistic" in prose(ms.build_report(ms.apply_signature(run.signature, run.cohort)), "Methods")


def test_a_column_too_small_to_calibrate_still_gets_a_report():
    report = ms.build_report(ms.Scores.from_column(simulated(n=12, events=2), "m0"))
    assert "Calibration is left out" in prose(report, "Methods")
    assert "The signature" not in [section.title for section in report.sections]
    assert "m0 is a column of the table" in pdf_text(report.pdf())


def test_the_checklist_marks_only_what_the_report_holds(full, run):
    alone, validated = statuses(ms.build_report(run)), statuses(full)
    assert len(alone) == 52
    assert {re.match(r"\d+", item)[0] for item in alone.index} == set(map(str, range(1, 28)))
    assert alone[["12a", "17", "20a", "23b", "16"]].tolist() == [
        *("Covered", "Authors", "In part", "Authors", "Not applicable")
    ]
    assert validated[["23b", "16"]].tolist() == ["Covered", "Authors"]
    where = full.tables["TRIPOD+AI checklist"].set_index("Item")["Section"]
    assert full.sections[int(where["22"]) - 1].title == "The signature"


def test_results_of_something_else_are_refused(run, analyses):
    other = ms.discover(run.cohort, QUICK.but(size=1))
    elsewhere = ms.Scores.from_column(simulated(seed=9), "SOFA")
    for subject, stranger in (other, analyses[3]), (other, analyses[5]), (elsewhere, analyses[0]):
        with pytest.raises(ms.UserError, match="another cohort, recipe or signature"):
            ms.build_report(subject, stranger)


def test_stability_at_one_time_point_says_which():
    cohort = open_cohort("simulated-trauma")
    early = ms.stability(apply_step(cohort, KeepTimes(times=("T1",))), QUICK)
    assert "Stability selection at T1" in prose(ms.build_report(ms.Scores.from_column(cohort, "NISS"), early))


def test_the_flow_accounts_for_every_row():
    cohort = open_cohort("simulated-viral")
    cohort = apply_step(cohort, Filter(column="age", test=">=", values=(40,)))
    scores = ms.Scores.from_column(cohort, "CRP")
    (flow,) = (block for block in ms.build_report(scores).blocks if isinstance(block, Flow))
    _, (samples, filtered), (analysed, left) = flow.stages
    assert "age is at least 40" in filtered
    assert (int(samples.split()[0]), int(analysed.split()[0])) == (len(cohort.table), scores.n)
    assert sum(map(int, re.findall(r"\d+", left))) == len(cohort.table) - scores.n


def test_no_id_or_cell_appears_unless_asked_for():
    table = simulated(n=80, markers=6).table.rename(columns={"y": "died"})
    table.insert(0, "patient_id", [f"ZQX{row}" for row in range(80)])
    table = pd.concat([table, table[:1].assign(patient_id="ZQXtwin"), table[5:6].assign(patient_id="zqx5")])
    table = table.assign(m5=table["m5"].astype("str").mask(table.index == 7, "<-7.654321"))
    sheet = pd.DataFrame({"patient_id": [f"ZQX{row}" for row in range(3, 83)], "sex": ["F", "M"] * 40})
    sheet["contact"] = "ZQX name " + sheet.index.astype(str)
    files = {
        "ward.csv": "Checked for ZQX4\n" + table.to_csv(index=False),
        "sheet.csv": sheet.to_csv(index=False),
    }
    cohort = ms.load(*(Upload(name, text.encode()) for name, text in files.items()))
    steps = [
        Filter(column="patient_id", test="not in", values=("ZQX9",)),
        Filter(column="contact", test="not in", values=("ZQX name 20",)),
        KeepRows(ids=(*(f"ZQX{row}" for row in range(70)), "ZQXtwin")),
    ]
    cohort = replay(cohort, steps)
    cohort = cohort.but(log=(*cohort.log, Change(code="a_later_release", message="Changed ZQX2.")))
    quoting = {line.code for line in cohort.log if re.search("(?i)zqx|7.654321", line.message)}
    assert quoting >= {"unmatched", "skipped_rows", "detection_limits", "shaped"}
    scores = ms.Scores.from_column(cohort, "m0")
    for kind, text in every_text(ms.build_report(scores)).items():
        assert re.findall("(?i).{0,40}(?:zqx|7.654321)", text) == [], kind
    for text in every_text(ms.build_report(scores, patients=True)).values():
        assert "ZQX69" in text
        assert "Containspatientrows" in text


def test_duplicate_rows_are_reported_without_their_ids():
    table = simulated(n=60, markers=8).table.rename(columns={"y": "died"})
    table = pd.concat([table, table[:2]], ignore_index=True).assign(id=[f"ZQX{row}" for row in range(62)])
    scores = ms.Scores.from_column(ms.from_table(table), "m0")
    private, asked = (Page(ms.build_report(scores, patients=flag).html()).text for flag in (False, True))
    assert "repeat another's measurements" in private
    assert "ZQX" not in private
    assert "ZQX0 = ZQX60" in asked


def test_markup_in_names_stays_text():
    cohort = hostile()
    report = ms.build_report(ms.discover(cohort, QUICK), ms.stability(cohort, QUICK), patients=True)
    for kind, text in every_text(report).items():
        for name in "cohort", "m0", "SOFA", "yes", "S1", "P7Q":
            assert f"={MARKUP}{name}" in text, (kind, name)
    page = Page(report.html())
    assert squeezed(page.text).count("=*a*") == squeezed(page.text).count(MARKUP)
    assert any(f"{MARKUP}m0" in squeezed(figure) for figure in page.figures)
    assert {cell.data_type for cell in workbook_cells(report.xlsx())} == {"s", "n"}


def test_unprintable_and_foreign_names_still_give_every_format():
    plain = simulated(n=40, markers=3)
    names = {"SOFA": "白细胞\x00\x0b\u202e\n" + "long" * 60}
    cohort = plain.but(table=plain.table.rename(columns=names), roles=plain.roles.but(comparators={}))
    texts = every_text(ms.build_report(ms.Scores.from_column(cohort, names["SOFA"])))
    assert all("long" * 60 in text for text in texts.values())
    assert "白细胞" in texts["html"]


def test_saving_goes_by_the_ending(full, tmp_path):
    for name, start in ("a.HTML", b"<!doctype"), ("a.pdf", b"%PDF"), ("a.xlsx", b"PK"):
        full.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(ms.UserError, match=r"\.html, \.pdf and \.xlsx"):
        full.save(tmp_path / "a.docx")


def test_public_data_is_credited_and_not_called_simulated(monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(shared("data/public")))
    report = ms.build_report(ms.Scores.from_column(open_cohort("trauma"), "PS14"))
    for text in every_text(report).values():
        assert "InFlamUOB" in text
        assert "0.849" in text
        assert "imulated" not in text


def test_a_long_list_of_patients_is_cut_short_in_print_and_says_so():
    report = ms.build_report(ms.Scores.from_column(simulated(n=1003, markers=3), "m0"), patients=True)
    assert "the first 1,000 of 1,003" in Page(report.html()).text
    assert "1003" in [cell.value for cell in workbook_cells(report.xlsx())]
