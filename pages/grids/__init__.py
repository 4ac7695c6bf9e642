"""The page for mazes and Sokoban."""
