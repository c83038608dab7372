"""Views of the log. Each can be deleted and built again from the log alone."""
