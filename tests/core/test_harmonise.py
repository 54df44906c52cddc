import numpy as np
from pytest import approx

from markerscope.core.preprocess.harmonise import Harmoniser
from support.reference import cases


@cases("coconut")
def test_coconut_matches_r(case):
    data, want = case.data, case.expected
    harmoniser = Harmoniser("coconut")
    corrected = harmoniser.fit_transform(
        data.iloc[:, 3:], studies=data["study"], controls=data["disease"] == 0
    )
    tolerance = 1e-6 if case.args["itConv"] < 1e-6 else 1e-4
    mean, sd = harmoniser.controls_
    gain, shift = np.array([harmoniser.adjustments_[study] for study in want["studies"]]).transpose(1, 0, 2)
    assert corrected == approx(np.array(want["corrected"]), abs=tolerance)
    assert mean == approx(want["grand_mean"], abs=1e-9)
    assert sd**2 == approx(want["pooled_variance"], abs=1e-9)
    assert gain**-2 == approx(np.array(want["delta_star"]), abs=tolerance)
    assert ((mean - shift) / gain - mean) / sd == approx(np.array(want["gamma_star"]), abs=tolerance)
