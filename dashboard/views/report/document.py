"""The report itself: built in the background, offered in each format, and previewed."""

import re
from datetime import date

import streamlit as st

from markerscope.core.cohort.draft import counted
from markerscope.core.progress import Progress, portion
from markerscope.core.report.build import build_report
from markerscope.core.report.document import Figure, Flow, Report, Table
from markerscope.core.report.sections import tripod
from markerscope.core.scoring import Scoring
from markerscope.dashboard.views.discover.history import runs_on
from markerscope.dashboard.views.report.contents import Held
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.layout import answer
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.workspace import Workspace

_BUTTONS = {
    "pdf": ("PDF", "application/pdf", "picture_as_pdf", "A4 pages, for a journal or a collaborator."),
    "html": ("Web page", "text/html", "html", "One file that opens in any browser, offline."),
    "xlsx": (
        "Excel tables",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "table",
        "Every table of the report, on a sheet of its own.",
    ),
}


def built(
    workspace: Workspace, held: Held, included: list[str], title: str, *, patients: bool
) -> Report | None:
    """The report, or None while progress shows."""
    cohort, seed = held.subject.cohort, workspace.recipe.seed
    tried, analyses = len(runs_on(workspace, cohort)), [held.analyses[key] for key in included]

    def work(progress: Progress) -> Report:
        report = build_report(
            held.subject,
            *analyses,
            cutoffs=held.cutoffs,
            rule=held.setting.rule,
            prevalence=held.setting.prevalence,
            runs_tried=tried,
            patients=patients,
            title=title,
            seed=seed,
            progress=portion(progress, 0, 0.5),
        )
        progress(0.5, "drawing the figures")
        report.html()
        return report

    recipe = workspace.recipe.to_json()
    scoring = held.subject if isinstance(held.subject, Scoring) else None
    source = (held.key, cohort.name, cohort.log, recipe, scoring and (scoring.signature.key, scoring.notes))
    key = ("report", source, *analyses, held.cutoffs, held.setting, tried, title, patients, date.today())
    return background(workspace, key, "Writing the report", work)


def offer(report: Report, name: str, *, patients: bool) -> None:
    tables, figures = (
        sum(isinstance(one, kind) for one in report.blocks) for kind in (Table, (Figure, Flow))
    )
    private = (
        "It lists every patient by id: share it as you would the data."
        if patients
        else "It names no patient."
    )
    answer(
        f"Your report is ready, with {counted(figures, 'figure')}, {counted(tables, 'table')}, its "
        f"methods and a TRIPOD+AI checklist. {private}",
        "caution" if patients else "neutral",
    )
    stem = "-".join(["report", *re.findall(r"\w+", name)])[:60] + "-with-patients" * patients
    with st.container(horizontal=True):
        for ending, (label, mime, icon, hint) in _BUTTONS.items():
            st.download_button(
                label,
                getattr(report, ending),
                f"{stem}.{ending}",
                mime,
                f"report-{ending}",
                hint,
                on_click="ignore",
                type="primary" if ending == "pdf" else "secondary",
                icon=f":material/{icon}:",
            )


def preview(report: Report) -> None:
    st.container(border=True).iframe(report.html(framed=True).decode(), height=760)


def checklist(report: Report) -> None:
    st.write(
        "Journals ask for the TRIPOD+AI checklist with a study of a prediction model. This is what the "
        "report covers, and what you must add."
    )
    table(report.tables[tripod.TITLE], "tripod-checklist", height=600)
