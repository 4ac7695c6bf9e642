"""How large a project may be."""

from core.errors import InputError

MAX_TASKS = 50_000
MAX_LINKS = 1_000_000
MAX_RESOURCES = 2_000
MAX_WORKERS = 1_000
MAX_CALENDARS = 500
MAX_MODES = 100
MAX_NEEDS = 10
MAX_DOWN = 10  # an outage's length, in times between outages
MAX_OUTAGES = 10_000
MAX_PRIORITY = 1_000
# Times and amounts stay exact in a browser's floating point, and their sums fit in 64 bits.
MAX_TICKS = 10**14
MAX_AMOUNT = 10**14


def check_size(
    tasks: int = 0, resources: int = 0, links: int = 0, workers: int = 0, calendars: int = 0
) -> None:
    """Refuse a project past the stated limits. Readers call this before they do any work."""
    for count, limit, things in (
        (tasks, MAX_TASKS, "tasks"),
        (resources, MAX_RESOURCES, "resources"),
        (links, MAX_LINKS, "links"),
        (workers, MAX_WORKERS, "workers"),
        (calendars, MAX_CALENDARS, "calendars"),
    ):
        if count > limit:
            raise InputError(
                f"The project has {count:,} {things} and the limit is {limit:,}. Split it up."
            )
