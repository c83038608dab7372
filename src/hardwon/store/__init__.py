"""The lock, the records, the runner of folds, the indexes and the vault. It knows no feature."""
