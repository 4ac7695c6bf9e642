"""Parameter studies of any job."""
