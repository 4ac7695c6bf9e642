"""The `whyplan` command."""

import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parent))
    from cli.main import run

    run()


if __name__ == "__main__":
    main()
