"""One patient's result as a page to print."""

from datetime import date
from importlib.resources import files

import numpy as np

from markerscope.core.evaluation.patient import Assessment
from markerscope.core.scoring.describe import describe


def patient_page(assessment: Assessment, row: int = 0, *, label: str | None = None) -> str:
    """Self-contained HTML with no script. `label` names the patient in place of the row's id."""
    from jinja2 import Environment, StrictUndefined

    source = (files("markerscope.core.report") / "patient.html.j2").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(source)
    table, scored = assessment.explanation(row), not np.isnan(assessment.scores[row])
    return template.render(
        patient=assessment.ids[row] if label is None else label,
        today=date.today().isoformat(),
        sentence=assessment.sentence(row),
        band=assessment.bands[row],
        scored=scored,
        markers=table.astype(object).where(table.notna(), None).to_dict("records"),
        ranges="Training range" in table,
        reach=table["Contribution"].abs().max() or 1,
        unit="score" if assessment.risks is None else "log odds",
        flags=assessment.flags[row],
        notes=assessment.scoring.notes,
        signature=assessment.signature,
        about=describe(assessment.signature),
        simulated=assessment.scoring.cohort.simulated or assessment.signature.origin.simulated,
    )
