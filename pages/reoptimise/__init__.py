"""The page that re-optimises a recurring model."""
