"""The graph network that ranks tasks: what it sees, how it is trained, and its plans."""
