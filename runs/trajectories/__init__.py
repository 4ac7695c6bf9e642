"""The jobs that learn from past flights and predict others."""
