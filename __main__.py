"""The `whyplan` command."""

import gc
import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parent))
    gc.set_threshold(1_000_000)  # imports make many objects and no garbage
    from cli.main import run

    try:
        run()
    finally:
        gc.freeze()  # nor is any worth collecting on the way out


if __name__ == "__main__":
    main()
