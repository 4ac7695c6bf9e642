"""Reasons, figures and reports."""
