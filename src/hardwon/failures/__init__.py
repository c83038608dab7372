"""Failures and their fixes: mining them, their track record, and finding them again."""
