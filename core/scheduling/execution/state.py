"""Where an execution stands. It is a few tables, so that compiled code can copy it quickly."""

from typing import NamedTuple

import numpy as np

from core.scheduling.calendars import FAR, Ints
from core.scheduling.execution.floor import NONE, Floor
from core.scheduling.search.general.rosters import Roster, empty_roster
from core.scheduling.search.general.tables import FINISH, START

# The rows of `tasks`, after START and FINISH, which are NONE until they happen.
WAY = 2
MISSING = 3  # the events that it still waits for
GATE = 4  # the first start that links and dates allow so far
CAUSE = 5  # the task whose start or end let it start, or held its finish
SHORT = 6  # the supply that it last lacked
PLACE = 7  # in the list
LOST = 8  # working time in which it stood still
RESUME = 9  # when it last went on, or will. NONE once its work is done
STOP = 10  # when one of its crew next leaves
WATCH, NEED = 11, 12  # it cannot start while this cell of the state is below that
READY, RUNNING = 13, 14  # not by task: the places of ready tasks, and those under way by start
WORK, DUE = 15, 16  # hidden: its true duration, and its next event
# The rows of `supplies`. Balances have columns too, for their turns and levels.
FREE, FREED_BY, STEP, SERVED, LAST_SERVED, BACK, SPELLS, FAILS = range(8)  # FAILS is hidden
# The cells of `clock`.
NOW, WAKE, READY_COUNT, RUNNING_COUNT, LEFT, HELD, LAST, BROKEN, CHANGE, EVENTS, IDLE, SEED = range(
    12
)
# The rows of a list: its tasks in order, and by task whether those after it must let it go first.
ORDER, RESERVED = 0, 1


class State(NamedTuple):
    cells: Ints  # the memory of the next six
    tasks: Ints
    supplies: Ints
    clock: Ints
    crews: Ints
    stock: Ints
    refused: Ints  # by kind of crew: the event, calendar and duration for which none was last found
    tickets: Ints  # for each entry of the floor's queues, the reserved tasks ahead of it
    roster: Roster


def new_state(floor: Floor) -> State:
    """Return the state before anything has happened. Hidden cells are not yet drawn."""
    count, supplies = len(floor.planned), len(floor.outages)
    shapes = [(DUE + 1, count), (FAILS + 1, supplies + len(floor.balances)), (SEED + 1,)]
    shapes += [floor.staff.kept.shape, floor.stocks.shape, (len(floor.staff.sizes), 3)]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    cells = np.zeros(ends[-1], np.int64)
    parts = (
        part.reshape(shape) for part, shape in zip(np.split(cells, ends), shapes, strict=False)
    )
    tasks, supply, clock, crews, stock, refused = parts
    tasks[[START, FINISH, CAUSE, SHORT]] = supply[[FREED_BY, LAST_SERVED, BACK]] = crews[:] = NONE
    tasks[WAY], tasks[GATE], stock[:] = floor.planned, floor.floors[START], floor.stocks
    tasks[MISSING] = np.bincount(floor.followers.cells[:, 0], minlength=count)
    supply[STEP, :supplies] = floor.steps.bounds[:-1]
    supply[FREE, :supplies], supply[FAILS] = floor.steps.cells[floor.steps.bounds[:-1], 1], FAR
    clock[LEFT], clock[LAST], clock[WAKE], refused[:] = count, NONE, FAR, NONE
    clock[IDLE] = len(floor.staff.prices)
    tickets = np.zeros(len(floor.queues.cells), np.int64)
    return State(
        cells, tasks, supply, clock, crews, stock, refused, tickets, empty_roster(floor.staff)
    )


def blinded(state: State, into: State) -> State:
    """Copy a state without what nobody on the floor can know yet."""
    into.cells[:] = state.cells
    holding = into.tasks[RESUME] != NONE
    into.tasks[WORK, holding] = into.tasks[DUE, holding] = 0
    into.supplies[FAILS] = into.clock[SEED] = into.clock[CHANGE] = 0
    return into
