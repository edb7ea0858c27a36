from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np


def save_array(path: Path, array: np.ndarray) -> None:
    """A whole .npy file, or an OSError and none.

    Given a real file, numpy writes through C, and says nothing if the disk has no room for the last few kilobytes.
    """
    try:
        with path.open("wb") as file:
            through_python: Any = SimpleNamespace(write=file.write)
            np.save(through_python, array, allow_pickle=False)
    except OSError:
        path.unlink(missing_ok=True)
        raise
