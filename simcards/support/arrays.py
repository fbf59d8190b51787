"""The arrays that Python shares with compiled code."""

import numpy as np
from numpy.typing import NDArray

Int64s = NDArray[np.int64]
StopFlag = Int64s  # one number, which another thread sets to 1 to stop compiled code early


def new_stop_flag() -> StopFlag:
    return np.zeros(1, dtype=np.int64)
