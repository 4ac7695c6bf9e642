"""What a parameter study found, in words and charts."""
