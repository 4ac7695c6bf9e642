"""Re-optimise a recurring model within a budget, by learning which decisions to keep."""
