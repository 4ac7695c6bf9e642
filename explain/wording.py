"""What the sentences of all domains share."""

from collections.abc import Sequence

CAUTION = "Not for operational use."
DEVICES = {"cpu": "CPU", "cuda": "GPU"}


def listed(items: Sequence[str], limit: int = 6, last: str = "and") -> str:
    shown = [*items[:limit], f"{len(items) - limit} more"] if len(items) > limit + 1 else items
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def percent(chance: float) -> str:
    """Keep two digits, and never round to 0% or 100% what is neither."""
    text = f"{100 * chance:.0f}" if chance >= 0.1 else f"{100 * chance:.2g}"
    return "over 99%" if text == "100" and chance < 1 else f"{text}%"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
