"""numba-cuda. Release 0.30 predates a removal from NumPy, which is bridged here."""

import numpy as np

vars(np).setdefault("row_stack", np.vstack)  # it declares a version of this as it loads

from numba import cuda  # noqa: E402

__all__ = ["cuda"]
