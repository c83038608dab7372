"""One memory for a team: both ends of push and pull, and who may do what."""
