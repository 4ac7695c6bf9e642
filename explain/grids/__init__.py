"""Why a grid plan moves as it does, and what its heuristic saw."""
