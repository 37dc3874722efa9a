from .data.movielens import load_movielens as load_movielens
from .errors import DataError as DataError
from .errors import DivergenceError as DivergenceError
from .data.encoding import TableEncoder as TableEncoder
from .data.sparse_text import read_sparse as read_sparse
from .data.sparse_text import write_sparse as write_sparse
from .data.tables import read_table as read_table
