import numpy as np

from markerscope.core.genes.sets import gene_ontology
from markerscope.core.preprocess.normalise import with_values
from markerscope.dashboard.workspace import Workspace
from markerscope.data_samples.samples import SAMPLES
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with

INTERFERON = ["IFIT1", "IFIT3", "MX1", "OAS1", "OAS2", "RSAD2", "ISG15", "IFI6"]


def control(app, label):
    return next(widget for widget in app.segmented_control if widget.label == label)


def test_typed_genes_need_no_cohort():
    app = visit("pathways", Workspace())
    assert "Type or paste" in answers(app)[0]
    app.main.button[0].click()
    assert "No gene set is enriched" in answers(settle(app))[0]
    assert any("not a known gene" in caption.value for caption in app.caption)
    app.text_area[0].set_value("\n".join(INTERFERON))
    assert "are enriched, led by" in answers(settle(app))[0]
    app.session_state["pathways-tabs"] = "Genes behind them"
    assert "IFIT1" in settle(app).get("plotly_chart")[0].proto.spec
    app.text_area[0].set_value("xyzzy")
    assert "None of these genes" in settle(app).warning[0].value


def test_a_transcriptomes_differing_genes_are_tested_against_those_measured():
    names = list(dict.fromkeys([*INTERFERON, *gene_ontology().genes[::4]]))
    cohort = simulated(40, len(names), signal=0)
    table = cohort.table.rename(columns=dict(zip(cohort.markers, names, strict=True)))
    cohort = cohort.but(table=table, roles=cohort.roles.but(markers=names))
    cohort = with_values(cohort, cohort.matrix() + 4 * np.outer(cohort.y, np.isin(names, INTERFERON)))
    app = visit("pathways", workspace_with(cohort))
    assert "through IFI6, IFIT1, IFIT3" in answers(app)[0]
    assert "are enriched" in answers(app)[0]
    assert control(app, "Compared with").value == f"{len(names):,} measured genes"
    control(app, "With the event").set_value("Lower")
    assert "No gene set is enriched" in answers(settle(app))[0]


def test_a_panel_is_called_uninformative_and_all_genes_unfair():
    app = visit("pathways", workspace_with(SAMPLES["simulated-viral-prospective"].build()))
    assert "can say very little" in answers(app)[0]
    control(app, "Compared with").set_value("All genes")
    assert "what was measured" in settle(app).warning[0].value


def test_markers_that_are_not_genes_are_not_tested_unasked():
    assert (
        "Type or paste" in answers(visit("pathways", workspace_with(SAMPLES["simulated-trauma"].build())))[0]
    )


def test_an_uploaded_library():
    app = visit("pathways", Workspace())
    app.text_area[0].set_value("MX1 OAS1")
    control(app, "Gene sets").set_value("My GMT file")
    settle(app).main.file_uploader[0].upload("mine.gmt", b"<b>mine\t\tMX1\tOAS1\nother\t\tGPI\tHK3\n")
    assert "<b>mine, through MX1 and OAS1" in answers(settle(app))[0]
    assert "<b>" not in app.get("plotly_chart")[0].proto.spec.encode().decode("unicode_escape")


def test_reactome_waits_to_be_asked_and_a_demo_takes_no_files(tmp_path, monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(tmp_path))
    workspace = Workspace()
    app = visit("pathways", workspace)
    control(app, "Gene sets").set_value("Reactome")
    button = next(button for button in settle(app).button if "Download" in button.label)
    assert not workspace.jobs
    button.click()
    assert "ReactomePathways" in settle(app).warning[0].value
    assert "Try again" in [button.label for button in settle(app).button]

    monkeypatch.setenv("MARKERSCOPE_DEMO", "1")
    assert control(visit("pathways", Workspace()), "Gene sets").options == ["Gene Ontology"]
