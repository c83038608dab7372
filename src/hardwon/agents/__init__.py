"""A folder for each agent: where its files are, how to read them, its hooks and settings."""
