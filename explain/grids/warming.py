"""Loads all that an explanation needs, the networks included."""

from functools import cache

from core.grids import warming
from core.grids.learned.shelf import Shelf
from explain.grids.insight import Viewer


@cache
def warm_up() -> None:
    warming.warm_up()
    Shelf().warm_up()
    Viewer(warming.SOKOBAN, "hff", 0, None).insight(warming.SOKOBAN, 0)
