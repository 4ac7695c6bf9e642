"""What past records and example schedules teach about a project, for its planner to accept."""
