"""A flight as it unfolds: what is observed, the policies that steer it, and their shield."""
