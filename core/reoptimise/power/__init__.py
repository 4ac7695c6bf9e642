"""Unit commitment: which generators run in which hours."""
