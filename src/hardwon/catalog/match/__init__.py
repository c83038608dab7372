"""From an intent to a playbook, and from a task to skills."""
