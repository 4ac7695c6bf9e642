import numpy as np
import pytest

from core.errors import InputError
from core.grids.editing import painted
from core.grids.files import chosen, read_levels, written
from core.grids.generators import generate, region
from core.grids.level import Domain
from core.grids.solve import solve
from tests.grids import CORNER, level, scattered

MAP = b"type octile\nheight 2\nwidth 3\nmap\n..T\n...\n"
SCENARIO = (
    b"version 1\n0\tmaps/a b.map\t3\t2\t0\t0\t2\t1\t2.41\n0\ta b.map\t3\t2\t1\t0\t0\t1\t1.41\n"
)


def parts(found):
    return found.walls.tolist(), found.starts, set(found.goals), set(found.boxes)


@pytest.mark.parametrize(
    "content",
    [
        CORNER.replace("\n", "\r\n").encode("utf-8-sig"),
        CORNER.replace("\n", "  \r").encode("utf-16"),
        CORNER.replace(" ", "-").encode(),
        CORNER.replace(" ", "_").encode(),
        CORNER.replace(" ", "\u00a0").encode(),
        b"6#|#4-#|#@$2-#|#3-.#|6#",
        f"Große Sammlung\n#########\n\n...\n\n; 7{CORNER}Title: a #1\n------\n".encode("cp1252"),
    ],
)
def test_a_level_as_people_save_it_is_the_same(content):
    [entry] = read_levels({"a.sok": content})
    assert parts(entry.level()) == parts(level(CORNER))


def test_levels_keep_their_own_numbers_or_count_from_0():
    def numbers(*headings, wanted=""):
        text = "".join(f"{each}{CORNER}\n" for each in headings)
        return [each.number for each in chosen(read_levels({"a": text.encode()}), wanted)]

    assert numbers("; 1", "; 2\n'Duh!'", "Level 5") == [1, 2, 5]
    assert numbers("; 1", "; 1", "") == [0, 1, 2]
    assert numbers("; 1", "; 2", "; 3", wanted="3, 0-1,1") == [3, 1]
    with pytest.raises(InputError, match=r"no level 0\. They are numbered from 1 to 2"):
        numbers("; 1", "; 2", wanted="0")


def test_a_scenario_gives_x_before_y_and_finds_its_map_by_name():
    files = {"s.scen": SCENARIO, "a b.map": MAP}
    first = read_levels(files)[0].level()
    assert (first.starts, first.goals, first.neighbours) == (((0, 0),), ((1, 2),), 8)
    team = read_levels(files, agents=2)[0].level()
    assert (team.starts, team.neighbours) == (((0, 0), (0, 1)), 4)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a": "; 3\n#####\n# $.#\n#####"}, r"a, level 3 \(line 2\): There is no player"),
        ({"a": "#@$$.#"}, r"more boxes \(2\) than goals \(1\).*row 0, column 3"),
        ({"a": "#####\n#@ .#\n#@  #"}, "second player on line 3"),
        ({"a": "#####\n#@x.#\n#####"}, '"x" on line 2'),
        ({"a": "#####\n#@\t.#\n#####"}, "A tab on line 2"),
        ({"a": "#@ #"}, "no goal"),
        ({"a": "some words"}, "No level is found"),
        ({"a": "1 2\n@ .\n1\n0 0 0 1"}, "start at row 0, column 0 is inside a wall"),
        ({"a": "1 2\n. .\n1\n0 0 0 2"}, "goal at row 0, column 2 is outside the grid"),
        ({"a": "1 3\n. . .\n2\n0 0 0 2\n0 1 0 2"}, "goal at row 0, column 2 is given twice"),
        ({"a": "1 2\n. .\n2\n0 0 0 1"}, "Line 3 promises 2 agents, and 1 follow"),
        ({"a": "9000 9000\n."}, "over the limit"),
        ({"a": "9999#\n" * 6000}, "unpacks to over the limit"),
        ({"a": "@" + "." * 31}, "limit of 30"),
        ({"s": SCENARIO}, '"a b.map" is missing'),
        ({"s": SCENARIO, "a b.map": MAP[:-4]}, "1 rows of cells, not 2"),
        ({"s": SCENARIO, "a b.map": MAP.replace(b"..T", b"T..")}, "s, line 2: The start at row 0"),
        ({"s": SCENARIO.replace(b"3\t2", b"4\t2"), "a b.map": MAP}, "not 4 wide"),
    ],
)
def test_bad_input_names_its_place(files, said):
    files = {
        name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()
    }
    with pytest.raises(InputError, match=said):
        read_levels(files)[0].level()


@pytest.mark.parametrize("domain", list(Domain))
def test_generated_levels_can_be_solved_and_read_back(domain):
    for seed, shape in enumerate([(8, 8), (9, 14), (16, 11)]):
        made = generate(domain, shape, np.random.default_rng(seed))
        assert (made.domain, made.walls.shape) == (domain, shape) and solve(made).outcome.solved
        assert parts(level(written(made))) == parts(made)


def test_a_level_without_an_outer_wall_reads_back():
    made = scattered(0, (5, 4), walled=0)
    assert parts(level(written(made))) == parts(made)


def test_a_maze_is_a_tree_until_walls_are_removed():
    """A 9 by 9 maze has 16 rooms and 15 doors, and so 18 inner walls. Half of those are 9."""
    for opened, free in ((0, 31), (0.5, 40)):
        made = generate(Domain.MAZE, (9, 9), np.random.default_rng(0), opened=opened)
        assert (~made.walls).sum() == free
        assert opened or len(region(made.walls, made.starts[0])) == free


def test_painting():
    made = level("#@$.#")
    for cell, tool, row in (
        ((0, 2), "wall", "#@#.#"),
        ((0, 3), "start", "#-$+#"),
        ((0, 3), "box", "#@$*#"),
        ((0, 2), "box", "#@-.#"),
        ((0, 0), "goal", ".@$.#"),
        ((0, 1), "floor", "#-$.#"),
    ):
        assert written(painted(made, cell, tool)) == row + "\n"
    team = level("1 3\n...\n2\n0 0 0 1\n0 2 0 2")
    assert painted(team, (0, 0), "goal", 1).goals == ((0, 1), (0, 0))
    assert not painted(team, (0, 0), "wall").walls.any()
