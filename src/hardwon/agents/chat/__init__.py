"""Plain chat files, which belong to no agent."""
