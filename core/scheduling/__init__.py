"""Project scheduling under precedences and renewable resources."""
