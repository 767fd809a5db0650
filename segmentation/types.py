"""Types shared by every stage."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Progress = Callable[[float, str], None]


class Record(BaseModel):
    """Frozen, validated and written as JSON: choices and learned numbers."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
