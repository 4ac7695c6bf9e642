"""What a user can set about landings, in every job that may divert."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from core.airports import Airport, airport, code_in
from core.errors import InputError, located
from core.flight.areas import ClosedArea, read_areas
from core.flight.diversion.emergency import Emergency, Event, Rules
from core.tables import find_table
from core.text import as_text
from runs.job import Settings, automatic, setting
from runs.store import by_role, flat

if TYPE_CHECKING:
    from core.flight.diversion.airfields import Airfields
    from core.flight.diversion.landing import Reports

_HEADINGS = {"icao": "icao( code)?|ident", "other": "(approved )?airports?|iata( code)?|codes?"}


class Role(StrEnum):
    """What a file is for. A run keeps it under the name ROLE/NAME."""

    REPORTS = "reports"
    RUNWAYS = "runways"
    APPROVED = "approved"
    AREAS = "areas"
    WEIGHTS = "weights"


class LandingSettings(Settings):
    event: str = setting("none", "Event", f"One of {', '.join(Event)}.", max_length=100)
    leak_per_min_kg: float | None = automatic(
        "Leak a minute", "In a fuel leak. By default, 0.2% of what the tanks hold.", gt=0, le=10_000
    )
    approved: str = setting(
        "", "Approved airports", "Codes, as LSZH LIMC. By default, all are.", max_length=50_000
    )
    closed_airports: str = setting("", "Closed airports", "Codes, as LSZH LIMC.", max_length=50_000)
    max_minutes: float | None = setting(
        None, "Longest diversion, minutes", "Airports that take longer are rejected.", gt=0, le=1500
    )
    reserve_chance: float = setting(
        0.99,
        "Chance of final reserve",
        "The least chance of landing with it, at 95% confidence.",
        ge=0.5,
        le=0.997,
    )
    crosswind_kt: float = setting(33, "Crosswind limit, kt", "In gusts.", gt=0, le=100)
    tailwind_kt: float = setting(10, "Tailwind limit, kt", "In gusts.", ge=0, le=50)
    visibility_m: float = setting(550, "Least visibility, m", "For a landing.", ge=0, le=9999)
    ceiling_ft: float = setting(200, "Least ceiling, ft", "For a landing.", ge=0, le=10_000)

    def emergency(
        self, files: Files, destination: Airport | None, areas: tuple[ClosedArea, ...]
    ) -> Emergency:
        with located("The approved airports"):
            approved = _codes(self.approved)
        for name, content in files.of(Role.APPROVED).items():
            with located(name):
                if not (listed := _codes(_listed(name, content))):
                    raise InputError("It names no airport. List their codes.")
                approved += listed
        with located("The closed airports"):
            closed = _codes(self.closed_airports)
        minima = self.crosswind_kt, self.tailwind_kt, self.visibility_m, self.ceiling_ft
        rules = Rules(approved, closed, self.max_minutes, self.reserve_chance, *minima)
        if (event := Event.named(self.event)) is not Event.FUEL_LEAK and self.leak_per_min_kg:
            raise InputError(
                "A leak rate is given, but the event is no fuel-leak. Change one of them."
            )
        return Emergency(event, rules, destination, self.leak_per_min_kg, areas)


@dataclass(frozen=True)
class Files:
    """The user's files, by ROLE/NAME."""

    inputs: Mapping[str, bytes]

    @classmethod
    def by_role(cls, files: Mapping[Role, Mapping[str, bytes]]) -> Files:
        return cls(flat(files))

    def of(self, role: Role) -> dict[str, bytes]:
        return by_role(self.inputs).get(role, {})

    def areas(self) -> tuple[ClosedArea, ...]:
        return tuple(area for each in self.of(Role.AREAS).items() for area in read_areas(*each))

    def airfields(self) -> Airfields:
        from core.flight.diversion.airfields import read_airfields, world

        return (
            next((read_airfields(*each) for each in self.of(Role.RUNWAYS).items()), None) or world()
        )

    def reports(self, zero: int | None, span_min: float = 0.0) -> Reports:
        """`zero` is the moment of the state, or of the take-off, if that is known."""
        from core.flight.diversion.landing import NO_REPORTS, read_reports

        texts = []
        for name, content in (given := self.of(Role.REPORTS)).items():
            with located(name):
                texts.append(as_text(content))
        if not texts:
            return NO_REPORTS
        with located(", ".join(given)):
            return read_reports(
                "=\n".join(texts), int(time.time() // 60) if zero is None else zero, zero, span_min
            )


def _listed(name: str, content: bytes) -> str:
    """Return a table's column of codes, or all of a file that has no heading."""
    for column, pattern in _HEADINGS.items():
        if table := find_table(name, content, {column: pattern}, [column]):
            return " ".join(table.cell(row, column) for _, row in table.rows)
    return as_text(content)


def _codes(text: str) -> tuple[str, ...]:
    found = re.findall(r"[^\s,;|\"']+", text)
    return tuple(dict.fromkeys(airport(code_in(word)).name for word in found))
