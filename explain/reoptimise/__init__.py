"""What changed from the reference plan, and why."""
