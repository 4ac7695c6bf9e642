"""Compiled search, and the methods that need no learning."""
