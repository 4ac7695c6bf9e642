"""Carrying a plan out while durations and outages turn up: its risk, and who starts next."""
