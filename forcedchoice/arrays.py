"""Names for the array and table types that pass between modules."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Codes = NDArray[np.int8]
Flags = NDArray[np.bool_]

# A table on its way out: column name to values, with None or NaN for an empty cell.
Columns = Mapping[str, Sequence[Any] | NDArray[Any]]
