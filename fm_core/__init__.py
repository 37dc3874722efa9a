"""Factorization Machines: the maths and the data, with no user interface.

The public names are listed in `__init__.pyi`. Each loads on first use, so that a page which
only draws does not wait for scikit-learn and numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
