"""Array types."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# The label of a noise point or an excluded row.
NO_CLUSTER = -1
