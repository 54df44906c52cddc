from .cohort.cohort import Cohort as Cohort
from .errors import UserError as UserError
from .recipe import Recipe as Recipe
from .scores import Scores as Scores
from .signature import Signature as Signature
