"""Flown trajectories: learning from past flights where the next will go."""
