"""Parameter studies: which settings to try, and what the trials show."""
