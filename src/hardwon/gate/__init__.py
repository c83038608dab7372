"""The gate: which sentences are evidence for a standing query. Also what a person notes."""
