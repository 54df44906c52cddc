"""Which of a patient's samples stands for them in an evaluation."""

import numpy as np

from markerscope.core.arrays import Floats, Ints, Mask

_LEAST_SPARED = 0.2
"""With fewer patients who never have the event, for each whose outcome changes, the design is paired."""


def counted_rows(y: Floats, patients: Ints, times: Floats | None) -> Mask:
    """Each patient's earliest sample with a known outcome, and under each outcome if theirs changes.

    Where patients are followed until some get the event, that would set cases at onset against others at
    admission, and anything that drifts with time would pass for a marker. So there each patient counts once:
    a case at onset, and the others at times spread like the cases'.
    """
    rows = np.flatnonzero(~np.isnan(y))
    if times is not None:
        rows = rows[np.argsort(times[rows], kind="stable")]
    first = rows[np.unique(2 * patients[rows] + y[rows], return_index=True)[1]]
    onsets = first[y[first] == 1]
    spared = rows[~np.isin(patients[rows], patients[onsets])]
    spared_count = len(np.unique(patients[spared]))
    changed = len(first) - len(onsets) - spared_count
    if times is not None and changed and spared_count >= _LEAST_SPARED * changed:
        first = np.append(onsets, _at_like_times(spared, patients, times, times[onsets]))
    counted = np.zeros(len(y), dtype=bool)
    counted[first] = True
    return counted


def _at_like_times(rows: Ints, patients: Ints, times: Floats, targets: Floats) -> Ints:
    """Each patient's row nearest a target. The latest targets go to those who were followed longest."""
    who = np.unique(patients[rows], return_inverse=True)[1]
    last = np.full(who.max() + 1, -np.inf)
    np.fmax.at(last, who, times[rows])
    place = last.argsort(kind="stable").argsort()
    wanted = np.sort(targets)[((place + 0.5) * len(targets) / len(place)).astype(int)]
    order = np.lexsort((np.abs(times[rows] - wanted[who]), who))
    return rows[order][np.unique(who[order], return_index=True)[1]]
