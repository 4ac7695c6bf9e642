"""Networks that learn moves and distances, and their training."""
