"""Level files: XSB and Boxoban, Moving AI's .map and .scen, and the small multi-agent format."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby

import numpy as np

from core.arrays import Bools
from core.errors import InputError, located, quoted
from core.grids.level import Cell, Domain, Level, Sketch, check_size
from core.text import MAX_FILE_MB, as_text

type Line = tuple[int, str]

MAX_LEVELS = 100_000
_BOARD = re.compile(r"[-#@+$*._ \t]+")
_RUN, _DASHES = re.compile(r"(\d{1,4})(\D)"), re.compile("[-_]")
_PASSABLE, _BLOCKED = ".GS", "@OTW"


@dataclass(frozen=True)
class Entry:
    """A level as a file holds it. It is drawn and checked only when it is wanted."""

    number: int
    title: str
    source: str
    draw: Callable[[], Sketch]

    def sketch(self) -> Sketch:
        with located(self.source):
            return self.draw()

    def level(self, neighbours: int | None = None) -> Level:
        drawn = self.sketch()
        with located(self.source):
            return Level.of(drawn, neighbours=neighbours or drawn.neighbours)


def read_levels(files: Mapping[str, bytes], agents: int | None = None) -> list[Entry]:
    """Read one file of levels, or a scenario with its maps.

    With `agents`, that many rows of a scenario make one level. A map alone has no start or goal.
    """
    texts = {}
    for name, content in files.items():
        with located(name):
            texts[name] = [
                (number, line.rstrip().replace("\xa0", " "))
                for number, line in enumerate(as_text(content).splitlines(), 1)
            ]
    maps = {name: lines for name, lines in texts.items() if _opening(lines).startswith("type ")}
    names = [name for name in texts if name not in maps] or list(maps)
    if len(names) != 1:
        raise InputError("Give one file of levels, or a .scen file with its .map file.")
    lines = texts[name := names[0]]
    with located(name):
        if _opening(lines).startswith("version "):
            found = _scenario(lines, maps, agents)
        elif agents:
            raise InputError("Only a .scen file has rows to make agents of. Leave out agents.")
        elif name in maps:
            found = [Entry(0, "", "", partial(Sketch, _map(lines), (), (), (), 8))]
        elif re.fullmatch(r"\d+\s+\d+", _opening(lines)):
            found = [Entry(0, "", "", partial(_small, lines))]
        else:
            found = _collection(lines)
    return [replace(each, source=", ".join(filter(None, [name, each.source]))) for each in found]


def maps_named_in(content: bytes) -> list[str]:
    """Return the maps that a scenario names, as it spells them. Other files name none."""
    lines = as_text(content).strip().splitlines()
    rows = lines[1:] if lines[0].lower().startswith("version ") else []
    return list(dict.fromkeys(" ".join(row.split()[1:-7]) for row in rows if row.strip()))


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def chosen(entries: list[Entry], wanted: str) -> list[Entry]:
    """Pick levels by number, as in `0-99,150`. No text picks all."""
    picked: dict[int, Entry] = {}
    for part in filter(None, wanted.replace(" ", "").split(",")):
        if not (match := re.fullmatch(r"(\d{1,9})(?:[-–](\d{1,9}))?", part)):
            raise InputError(f"The levels {quoted(wanted)} are no numbers. Write as in 0-99,150.")
        span = range(int(match[1]), int(match[2] or match[1]) + 1)
        if not (found := {each.number: each for each in entries if each.number in span}):
            numbers = [each.number for each in entries]
            raise InputError(
                f"There is no level {part}. They are numbered from {min(numbers)} to "
                f"{max(numbers)}."
            )
        picked |= found
    if len(picked or entries) > MAX_LEVELS:
        raise InputError(f"The limit is {MAX_LEVELS:,} levels at once. Choose some by number.")
    return list(picked.values()) or entries


def _opening(lines: list[Line]) -> str:
    return next(line.strip().lower() for _, line in lines if line.strip())


def _collection(lines: list[Line]) -> list[Entry]:
    """Levels keep the numbers in their headings if each has its own, and else count from 0."""
    found, heading, lines = [], list[str](), list(_unpacked(lines))
    # A line of dashes is a rule between levels, unless rows of its length use them for floor.
    dashed = {len(line) for _, line in lines if _DASHES.search(line) and _is_board(line, set())}
    for is_board, group in groupby(lines, lambda line: _is_board(line[1], dashed)):
        rows = list(group)
        if is_board and (len(rows) > 1 or re.search("[@+$]", rows[0][1])):
            numbered = (
                re.fullmatch(r"(?i)(?:level|maze)?\s*(\d{1,9})", each) for each in heading[::-1]
            )
            found.append((next((int(m[1]) for m in numbered if m), None), heading[-1:], rows))
        else:
            heading = [text for _, line in rows if (text := line.strip("; \t'\""))]
    if not found:
        raise InputError(
            "No level is found. Give XSB or Boxoban text, a Moving AI .scen or .map file, or the "
            "small multi-agent format."
        )
    own = len({number for number, _, _ in found} - {None}) == len(found)
    entries = []
    for position, (given, above, rows) in enumerate(found):
        number = given if own and given is not None else position
        title = "".join(above) if own and above != [str(number)] else ""
        source = f"level {number} (line {rows[0][0]})"
        entries.append(Entry(number, title, source, partial(_board, rows)))
    return entries


def _unpacked(lines: list[Line]) -> Iterator[Line]:
    """Spell out run-length rows, such as `4#|#@.#`."""
    room = MAX_FILE_MB * 2**20
    for number, line in lines:
        if "#" in line and re.fullmatch(r"[-#@+$*._ |\d]*(\d[-#@+$*._ ]|\|)[-#@+$*._ |\d]*", line):
            room -= sum(int(count) for count, _ in _RUN.findall(line))
            if room < 0:
                raise InputError(f"It unpacks to over the limit of {MAX_FILE_MB} MB. Split it up.")
            rows = _RUN.sub(lambda run: run[2] * int(run[1]), line).rstrip("|").split("|")
            yield from ((number, row) for row in rows)
        else:
            yield number, line


def _is_board(line: str, dashed: set[int]) -> bool:
    """A row between walls counts even with a slip in it, so that the slip is named."""
    if _BOARD.fullmatch(line):
        return bool(line.strip("-_ \t")) or len(line) in dashed
    return bool(re.fullmatch(r"\s*#.*#", line)) and not re.search(r"\w\w\w", line)


def _board(rows: list[Line]) -> Sketch:
    width = max(len(row) for _, row in rows)
    check_size(len(rows), width)
    for number, row in rows:
        if strange := re.search(r"[^-#@+$*._ ]", row):
            what = "A tab" if strange[0] == "\t" else quoted(strange[0])
            raise InputError(
                f"{what} on line {number} is no part of a level. Use # @ + $ * . and spaces."
            )
    text = "".join(row.ljust(width) for _, row in rows)

    def cells(signs: str) -> tuple[Cell, ...]:
        return tuple(divmod(sign.start(), width) for sign in re.finditer(f"[{signs}]", text))

    if len(starts := cells("@+")) > 1:
        raise InputError(
            f"There is a second player on line {rows[starts[1][0]][0]}. Keep one, and leave an "
            "empty line between levels."
        )
    walls = np.frombuffer(text.encode(), np.uint8).reshape(-1, width) == ord("#")
    return Sketch(walls, starts, cells(".*+"), cells("$*"))


def _terrain(rows: list[Line], height: int, width: int) -> Bools:
    check_size(height, width)
    if len(rows) != height or not height * width:
        raise InputError(f"It has {len(rows)} rows of cells, not {height}. Is it cut off?")
    for number, row in rows:
        if strange := row.strip(_PASSABLE + _BLOCKED):
            raise InputError(
                f"Line {number}: {quoted(strange[0])} is no terrain. Use . for floor, @ for wall."
            )
        if len(row) != width:
            raise InputError(f"Line {number} has {len(row)} cells, not {width}. Mend the row.")
    signs = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8)
    return np.isin(signs, list(_BLOCKED.encode())).reshape(height, width)


def _map(lines: list[Line]) -> Bools:
    lines = [(number, line.strip()) for number, line in lines if line]
    header = dict(re.findall(r"(\w+)\s+(\d{1,9})\b", " ".join(t.lower() for _, t in lines[1:3])))
    if set(header) != {"height", "width"}:
        raise InputError("A map begins with the lines type, height, width and map. Add them.")
    return _terrain(lines[4:], int(header["height"]), int(header["width"]))


def _whole_numbers(number: int, fields: list[str], count: int, what: str) -> list[int]:
    if len(fields) != count or not all(re.fullmatch(r"-?\d{1,9}", each) for each in fields):
        raise InputError(f"Line {number} should give {what}. Mend it.")
    return [int(each) for each in fields]


def _scenario(lines: list[Line], maps: Mapping[str, list[Line]], agents: int | None) -> list[Entry]:
    @cache
    def walls_of(wanted: str) -> Bools:
        for name, text in maps.items():
            if base_name(name).lower() == wanted.lower():
                with located(name):
                    return _map(text)
        raise InputError(f"Its map {quoted(wanted)} is missing. Put it with this file.")

    def row(number: int, line: str) -> Sketch:
        what = "bucket, map, width, height, start x and y, goal x and y, and length"
        width, height, *ends = _whole_numbers(number, (fields := line.split())[-7:-1], 6, what)
        walls = walls_of(base_name(" ".join(fields[1:-7])))
        if walls.shape != (height, width):
            raise InputError(f"The map is not {width} wide and {height} high. Give the right one.")
        return Sketch(walls, ((ends[1], ends[0]),), ((ends[3], ends[2]),), (), 8)

    def team() -> Sketch:
        each = [entry.level() for entry in entries[:agents]]
        if any(level.walls is not each[0].walls for level in each):
            raise InputError("The agents are on different maps. Keep the rows of one.")
        starts, goals = zip(*(level.starts + level.goals for level in each), strict=True)
        return Sketch(each[0].walls, starts, goals)

    rows = [(number, line) for number, line in lines if line][1:]
    entries = [Entry(k, "", f"line {each[0]}", partial(row, *each)) for k, each in enumerate(rows)]
    if len(entries) < (agents or 1):
        raise InputError(f"It has {len(entries)} rows, and {agents or 1} are needed.")
    return [Entry(0, f"{agents} agents", "", team)] if agents else entries


def _small(lines: list[Line]) -> Sketch:
    (first, size), *rest = [(number, line) for number, line in lines if line]
    height, width = _whole_numbers(first, size.split(), 2, "the rows and the columns")
    walls = _terrain([(n, "".join(row.split())) for n, row in rest[:height]], height, width)
    if len(rest) <= height + 1:
        raise InputError("There is no agent. Give their count, and then a line for each.")
    (number, line), *agents = rest[height:]
    if _whole_numbers(number, line.split(), 1, "the count of agents") != [len(agents)]:
        raise InputError(f"Line {number} promises {line} agents, and {len(agents)} follow.")
    what = "the start's row and column, and the goal's"
    ends = [_whole_numbers(number, line.split(), 4, what) for number, line in agents]
    return Sketch(walls, tuple((a, b) for a, b, *_ in ends), tuple((c, d) for *_, c, d in ends))


def written(level: Sketch) -> str:
    """Write several agents in the small multi-agent format, and all else as XSB."""
    if level.domain is Domain.AGENTS:
        rows = [" ".join(row) for row in np.where(level.walls, "@", ".")]
        ends = [" ".join(map(str, a + b)) for a, b in zip(level.starts, level.goals, strict=True)]
        return "\n".join([" ".join(map(str, level.walls.shape)), *rows, str(len(ends)), *ends, ""])
    signs = np.where(level.walls, "#", " ")
    for goal in level.goals:
        signs[goal] = "."
    for cells, off, on in ((level.boxes, "$", "*"), (level.starts, "@", "+")):
        for cell in cells:
            signs[cell] = on if cell in level.goals else off
    if not (level.walls[[0, -1]].all() and level.walls[:, [0, -1]].all()):
        signs[signs == " "] = "-"  # or an editor would strip the floor at the edges
    return "".join("".join(row) + "\n" for row in signs)
