"""The Obsidian vault: a projection for people to read."""
