"""Reasons, figures and reports for predicted trajectories."""
