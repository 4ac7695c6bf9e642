"""From any number of files to flights. A flight may go on in another file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.clock import clock_min, stamp_of
from core.errors import InputError, located, quoted
from core.frames import OTHER, Frame
from core.tables import simplified
from core.text import MAX_DATA_MB, members
from core.trajectories.files.cleaning import Fault, legs
from core.trajectories.files.layouts import CALLSIGN, DAYS, Rows, read_rows
from core.trajectories.track import AIRLINE, HOUR, LANDING, PLAN, TIME, TYPE, WEEKDAY, Fact, Track

MAX_FLIGHTS = 20_000
_AIRLINE = re.compile(r"(?<![A-Za-z])([A-Z]{3})\d[\dA-Z]{0,3}(?![A-Za-z\d])")
_WORDS = CALLSIGN, TYPE, PLAN, LANDING, WEEKDAY, HOUR


@dataclass(frozen=True)
class Reading:
    """`faults` counts what cleaning did, and `touched` the aircraft that it did that to."""

    tracks: list[Track]
    plans: dict[str, Floats]
    layouts: Counter[str]
    faults: Counter[Fault]
    touched: Counter[Fault]


def read_flights(files: Mapping[str, bytes], unit: str = "") -> Reading:
    """Flights come in order of take-off if all are dated, and otherwise as the files have them."""
    sources, plans = list[tuple[str, Rows]](), dict[str, Floats]()
    for name, content in _unpacked(files):
        with located(name):
            if isinstance(found := read_rows(name, content, unit), Frame):
                plans |= _plans(found)
            else:
                sources.append((name, found))
    reading = Reading([], plans, Counter(rows.layout for _, rows in sources), Counter(), Counter())
    if sources:
        reading.tracks.extend(_tracks(sources, reading))
    if all(track.dated for track in reading.tracks):
        reading.tracks.sort(key=lambda track: track.start)
    return reading


def with_plans(tracks: list[Track], plans: Mapping[str, Floats]) -> list[Track]:
    return [replace(each, plan=plans.get(str(each.facts.get(PLAN)))) for each in tracks]


def _unpacked(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """An archive may hold archives, such as a ZIP of .gz files. Its limit is for all of them."""
    for name, content in files.items():
        inner, size = list[tuple[str, bytes]](), 0
        with located(name):
            for member in members(name, content).items():
                inner += (held := members(*member)).items()
                if (size := size + sum(map(len, held.values()))) > MAX_DATA_MB << 20:
                    raise InputError(f"It unpacks to over {MAX_DATA_MB} MB. Split it up.")
        yield from inner


def _plans(frame: Frame) -> dict[str, Floats]:
    place = np.stack([frame.numbers(column) for column in ("latitude", "longitude")], axis=-1)
    if len(wrong := np.flatnonzero((np.abs(place) > (90, 360)).any(axis=1))):
        raise InputError(f"Row {frame.rows[wrong[0]]}: The place is off the earth. Give degrees.")
    names, codes = frame.coded(PLAN)
    return {name: place[rows] for name, rows in zip(names, _groups(codes, len(names)), strict=True)}


def _groups(codes: Ints, count: int) -> list[Ints]:
    ends = np.cumsum(np.bincount(codes, minlength=count))
    return np.split(np.argsort(codes, kind="stable"), ends[:-1])


def _tracks(sources: list[tuple[str, Rows]], reading: Reading) -> list[Track]:
    held = [rows for _, rows in sources]
    offsets = np.cumsum([0, *(len(rows.points) for rows in held)])
    points, ground, course = (
        np.concatenate([getattr(rows, name) for rows in held])
        for name in ("points", "ground", "course")
    )
    begins = np.concatenate([r.ground & False if r.leg is None else r.leg for r in held])
    aircraft: dict[tuple[str, int], list[Ints]] = defaultdict(list)
    for number, rows in enumerate(held):
        for name, own in zip(rows.names, _groups(rows.flight, len(rows.names)), strict=True):
            aircraft[name, -1 if rows.dated else number].append(own + offsets[number])
    if len(aircraft) > MAX_FLIGHTS:
        raise InputError(f"There are over {MAX_FLIGHTS:,} flights. Keep those of one city pair.")
    tracks, rows_of = [], []
    for (name, undated), parts in aircraft.items():
        own, found = np.concatenate(parts), Counter[Fault]()
        mended = points[own]
        flights = legs(mended, ground[own], begins[own], found)
        for leg in flights:
            start, last = float(mended[leg[0], TIME]), float(course[own[leg[-1]]])
            tracks.append(Track(name, mended[leg], start, undated < 0, course=last))
            rows_of.append(np.r_[own[leg], own[: leg[0]][::-1] if len(flights) == 1 else own[:0]])
        if not flights and len(times := mended[np.isfinite(mended[:, TIME]), TIME]):
            tracks.append(Track(name, mended[:0], float(times.max()), undated < 0))
            rows_of.append(own[::-1])
            found.clear()
        reading.faults.update(+found)
        reading.touched.update((+found).keys())
    facts: list[dict[str, Fact]] = [{} for _ in tracks]
    source_of = np.searchsorted(offsets, [rows[0] for rows in rows_of], "right") - 1
    for number, flights_in in enumerate(_groups(source_of, len(held))):
        inside = [rows_of[k] - offsets[number] for k in flights_in]
        inside = [rows[(rows >= 0) & (rows < len(held[number].points))] for rows in inside]
        with located(sources[number][0]):
            for k, found_facts in zip(flights_in, _facts(held[number], inside), strict=True):
                facts[k] = found_facts
    return _named([_knowing(*each) for each in zip(tracks, facts, strict=True)])


def _facts(source: Rows, rows_of: list[Ints]) -> list[dict[str, Fact]]:
    """A flight's fact is the first value in its column: later ones are not known at take-off."""
    facts, frame = [dict(source.facts) for _ in rows_of], source.frame
    for column in source.fact_columns() if frame and rows_of else ():
        assert frame
        filled = frame.filled(column)
        firsts = np.array([rows[filled[rows].argmax()] for rows in rows_of])
        cells = frame.taken(column, firsts)
        values: list[Fact] = cells.read(column, _hour if column == HOUR else str)
        if column not in _WORDS:
            with suppress(InputError):
                values = cells.numbers(column, np.nan).tolist()
        for own, value in zip(facts, values, strict=True):
            if value != "" and value == value:
                own[simplified(column.removeprefix(OTHER))] = value
    return facts


def _hour(text: str) -> Fact:
    return text and clock_min(text) / 60


def _knowing(track: Track, facts: dict[str, Fact]) -> Track:
    """Add what follows from the callsign and the time, and spell alike what is alike."""
    callsign = str(facts.pop(CALLSIGN, ""))
    if callsign and re.fullmatch("[0-9a-fA-F]{6}", track.id):  # a transponder's address
        track = replace(track, id=callsign)
    if found := _AIRLINE.search(callsign or track.id):
        facts.setdefault(AIRLINE, found[1])
    if track.dated:
        if not 0 <= track.start < 2**33:
            raise InputError(f"The flight {quoted(track.id)} has no possible date. Mend its times.")
        facts[HOUR] = track.start % 86_400 / 3600
        facts[WEEKDAY] = DAYS[stamp_of(int(track.start // 60)).weekday()]
    spelt = {name: str(facts[name]).upper() for name in (TYPE, LANDING) if name in facts}
    spelt |= {WEEKDAY: str(facts[WEEKDAY])[:3].title()} if WEEKDAY in facts else {}
    return replace(track, facts=facts | spelt)


def _named(tracks: list[Track]) -> list[Track]:
    """Tell flights of one name apart by their take-off, and failing that by a number."""
    shared, seen, named = Counter(track.id for track in tracks), Counter[str](), []
    for track in tracks:
        name = track.id
        if shared[name] > 1 and track.dated:
            name += f" {stamp_of(int(track.start // 60)):%Y-%m-%d %H:%M}"
        seen[name] += 1
        named.append(replace(track, id=name + f" ({seen[name]})" * (seen[name] > 1)))
    return named
