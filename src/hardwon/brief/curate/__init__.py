"""A model writes a project's points from the gate's shortlist, and each is checked against its evidence."""
