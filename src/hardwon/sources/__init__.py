"""Level R: connectors, formats, and keeping the log in line with them."""
