"""Mazes and Sokoban: rules, classical search, and networks that learn moves and distances."""
