"""The append-only JSONL log, which is the only truth."""
