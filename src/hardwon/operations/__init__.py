"""The things that can be done to a store, one to a module."""
