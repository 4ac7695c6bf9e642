"""The tour: its steps, in words and pictures."""
