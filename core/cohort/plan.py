"""How a cohort was made from its files."""

from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.steps import Step
from markerscope.core.stored import Frozen


class Plan(Frozen):
    """Reading the same files with `options` and applying `steps` gives the same cohort again."""

    options: ReadOptions = ReadOptions()
    steps: tuple[Step, ...] = ()
