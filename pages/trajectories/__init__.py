"""The screens for predicted trajectories."""
