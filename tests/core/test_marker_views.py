import numpy as np
import pandas as pd
import pytest
from scipy import stats

from markerscope.core.errors import UserError
from markerscope.core.explore.across_studies import across_studies
from markerscope.core.explore.correlation import correlations
from markerscope.core.explore.distribution import distribution
from markerscope.core.explore.markers import marker_table
from markerscope.core.explore.time_course import course_names, time_course
from markerscope.core.figures.markers import studies_figure
from markerscope.core.figures.violins import distribution_figure, time_course_figure
from support.cohorts import cohort_of, simulated


def graded(cohort, grades):
    table = cohort.table.assign(grade=np.asarray(grades, dtype=float))
    return cohort.but(table=table, roles=cohort.roles.but(severity="grade"))


def test_a_violin_has_the_tables_p_and_shows_controls_without_testing_them():
    cohort = simulated(studies=2)
    table = cohort.table.assign(kind=np.where(np.arange(80) < 8, "healthy", "patient"))
    cohort = cohort.but(table=table, roles=cohort.roles.but(control="kind", control_value="healthy"))
    result = distribution(cohort, "m0")
    assert result.p == pytest.approx(marker_table(cohort).loc["m0", "p"])
    assert [trace.name for trace in distribution_figure(result).data] == [
        "Healthy control",
        "y: no",
        "y: yes",
    ]


def test_grades_are_in_order_and_get_kruskal_wallis():
    cohort = graded(simulated(), np.tile([10, 2, 1, 3], 20))
    result = distribution(cohort, "m0", by="grade")
    assert list(result.samples["group"].cat.categories) == ["1", "2", "3", "10"]
    assert result.p == pytest.approx(
        stats.kruskal(*(part for _, part in cohort.table.groupby("grade")["m0"])).pvalue
    )


def test_grades_are_compared_within_studies():
    cohort = simulated(200, signal=0, studies=2)
    second = cohort.studies == "S1"
    cohort = graded(
        cohort.but(table=cohort.table.assign(m0=cohort.table["m0"] + 9 * second)),
        second + np.arange(200) // 100,
    )
    assert distribution(cohort.but(roles=cohort.roles.but(study=None)), "m0", by="grade").p < 1e-6
    assert distribution(cohort, "m0", by="grade").p > 0.05


def test_a_skewed_marker_with_zeros_keeps_every_patient_and_its_units():
    cohort = simulated()
    values = np.floor(np.exp(2 * cohort.table["m0"]))
    figure = distribution_figure(distribution(cohort.but(table=cohort.table.assign(m0=values)), "m0"))
    drawn, axis = np.concatenate([trace.y for trace in figure.data]), figure.layout.yaxis
    assert np.isfinite(drawn).sum() == 80
    assert axis.tickvals[axis.ticktext.index("0")] == drawn.min()


@pytest.fixture
def wide():
    rng = np.random.default_rng(0)
    y = np.arange(40) % 2
    columns = {f"IL-6_T{time}": rng.normal(size=40) + y * time / 5 for time in (10, 1, 2)}
    table = pd.DataFrame({"y": y, "patient": np.arange(40), **columns, "once": rng.normal(size=40)})
    table.loc[:4, "IL-6_T2"] = np.nan
    return cohort_of(table, patient="patient", markers=(*columns, "once"))


def test_wide_and_long_tables_give_the_same_course(wide):
    table = wide.table.drop(columns="once").melt(["y", "patient"], var_name="time", value_name="IL-6")
    table["time"] = table["time"].str.removeprefix("IL-6_")
    long = wide.but(table=table, roles=wide.roles.but(time="time", markers=("IL-6",)))
    course = time_course(wide, "IL-6_T2")
    pd.testing.assert_frame_equal(course.tests, time_course(long, "IL-6").tests)
    assert list(course.tests.index) == ["T1", "T2", "T10"]
    assert course_names(wide, ["IL-6_T1", "once", "IL-6_T2"]) == ["IL-6", "once"]
    events, others = wide.table[wide.y == 1], wide.table[wide.y == 0]
    assert course.tests.loc["T10", "p"] == pytest.approx(
        stats.mannwhitneyu(events["IL-6_T10"], others["IL-6_T10"]).pvalue
    )
    paired = stats.wilcoxon((events["IL-6_T10"] - events["IL-6_T2"]).dropna(), method="exact")
    assert course.tests.loc["T10", "change_p_event"] == pytest.approx(paired.pvalue)
    assert sum(len(trace.y) for trace in time_course_figure(course).data if trace.type == "violin") == 115
    with pytest.raises(UserError, match="once was measured once"):
        time_course(wide, "once")


def test_dates_become_days_since_each_patients_first_sample():
    patient, day = np.divmod(np.arange(20 * 12), 12)
    dates = (pd.Timestamp("2020-01-01") + pd.to_timedelta(3 * patient + day, "D")).strftime("%Y-%m-%d")
    table = pd.DataFrame({"y": patient % 2, "patient": patient, "date": dates, "CRP": day})
    course = time_course(cohort_of(table, patient="patient", time="date", markers=("CRP",)), "CRP")
    assert course.axis == "Days since the first sample"
    assert course.tests["median_event"].to_dict() == {f"{day} to {day + 1}": day for day in range(0, 12, 2)}
    assert set(course.tests["n_event"]) == {10}


def test_effects_pool_over_the_studies_that_have_both_outcomes():
    cohort = simulated(600, signal=0.8, studies=4)
    cohort = cohort.but(table=cohort.table.assign(y=cohort.table["y"].mask(cohort.studies == "S3", "no")))
    result = across_studies(cohort, "m0")
    alone = marker_table(cohort.but(table=cohort.table[cohort.studies == "S1"]), markers=["m0"])
    assert result.studies.loc["S1", "effect"] == pytest.approx(alone["effect"].item())
    assert result.pooled.k == 3
    assert result.pooled.ci[0] < 0.8 < result.pooled.ci[1]
    assert [trace.name for trace in studies_figure(result).data][:4] == ["S0", "S1", "S2", "Pooled"]


def test_correlations_are_spearmans_with_like_markers_adjacent():
    cohort = simulated(signal=0)
    table = cohort.table.assign(m7=np.exp(cohort.table["m1"]), m9=1.0)
    table.loc[:9, "m2"] = np.nan
    matrix = correlations(cohort.but(table=table), cohort.markers)
    assert abs(matrix.index.get_loc("m1") - matrix.index.get_loc("m7")) == 1
    assert matrix.loc["m2", "m3"] == pytest.approx(
        stats.spearmanr(table["m2"][10:], table["m3"][10:]).statistic
    )
    assert matrix["m9"].isna().all()


def test_a_batch_effect_is_not_a_correlation():
    cohort = simulated(300, signal=0, studies=2)
    shift = 10 * (cohort.studies == "S0")
    cohort = cohort.but(
        table=cohort.table.assign(m0=cohort.table["m0"] + shift, m1=cohort.table["m1"] + shift)
    )
    assert abs(correlations(cohort, ["m0", "m1"]).loc["m0", "m1"]) < 0.15
