"""The four lines that every result answers, whatever its domain."""

from collections.abc import Iterable
from dataclasses import dataclass

from explain.panels import Panel


@dataclass(frozen=True)
class Card:
    """Each line is a few sentences. Where something was not measured, its line says so."""

    good: Iterable[str]
    why: Iterable[str]
    robust: Iterable[str]
    checked: Iterable[str]

    def lines(self) -> dict[str, str]:
        parts = self.good, self.why, self.robust, self.checked
        names = "How good", "Why", "How robust", "Checked"
        return {name: " ".join(filter(None, part)) for name, part in zip(names, parts, strict=True)}

    def panel(self) -> Panel:
        return Panel("At a glance", [f"{name}: {text}" for name, text in self.lines().items()])
