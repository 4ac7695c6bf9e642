"""Policies that learn to fly as the past flights did."""
