"""Why this airport, and not each other."""
