#!/usr/bin/env python
"""The `reviewplatform` command, for a checkout: data stays in the checkout's own folder."""

import os
from pathlib import Path

from reviewplatform.cli import main

if __name__ == "__main__":
    os.environ.setdefault("REVIEWPLATFORM_DATA", str(Path(__file__).resolve().parent / "data"))
    main()
