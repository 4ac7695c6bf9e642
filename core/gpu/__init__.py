"""Running the CPU's compiled functions on a GPU, once in each of many threads."""
