"""The jobs for mazes and Sokoban."""
