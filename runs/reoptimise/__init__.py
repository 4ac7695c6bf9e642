"""The jobs that re-optimise a model, build its history and question its plan."""
