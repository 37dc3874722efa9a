from .errors import DataError as DataError
from .errors import DivergenceError as DivergenceError
