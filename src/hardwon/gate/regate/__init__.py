"""Running another gate over the archive."""
