"""From tables and downloads to clean flights."""
