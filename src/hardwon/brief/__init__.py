"""A project's memories (L1) and its brief (L2)."""
