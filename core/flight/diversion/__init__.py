"""Where to land instead: airfields, the flight to each, and the choice among them."""
