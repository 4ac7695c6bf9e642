"""The compiled population search."""
