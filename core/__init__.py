"""Problems, readers, solvers and checkers."""
