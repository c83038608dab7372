"""What an agent is told at each of its events. The fast path imports the standard library alone."""
