"""Compiled code finds in a block the arrays that were packed into it."""

import numba
import numpy as np

from core.gpu.blocks import packed, unpacked, viewed


def test_arrays_come_back_and_views_stay_views():
    cells = np.arange(12)
    nest = (np.array([True, False, True]), (cells, cells[4:10].reshape(2, 3)), np.zeros(0), 7)
    layout, block = packed(nest, views=True)

    @numba.njit
    def changed(layout, block):
        flags, (whole, table), empty, number = unpacked(layout, block)
        table[1, 2] = 100
        return flags[2] + whole[9] + table[1, 0] + len(empty) + number

    assert changed(layout, block) == 1 + 100 + 7 + 0 + 7
    whole, table = viewed(layout, np.stack([block, block]))[1]
    assert whole[1, 8:11].tolist() == [8, 100, 10] and table.shape == (2, 2, 3)
