"""Jobs, and how they are queued, run and stored."""
