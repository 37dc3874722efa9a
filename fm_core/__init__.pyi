from .data.movielens import load_movielens as load_movielens
from .errors import DataError as DataError
from .errors import DivergenceError as DivergenceError
from .data.encoding import TableEncoder as TableEncoder
