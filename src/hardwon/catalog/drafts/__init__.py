"""From memory to new skills."""
