"""The array types of the kernels. Tables are stored a column at a time, as (columns, rows)."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
# Row numbers and class codes are unsigned, which spares Numba a check for negative indices.
Indices = NDArray[np.uint32]
Bits = NDArray[np.int32]
"""Singles that are not negative, viewed as the integers that have their bits and so their order."""
