"""The page for parameter studies."""
