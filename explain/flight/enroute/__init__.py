"""What a flight saw, and why it turned."""
