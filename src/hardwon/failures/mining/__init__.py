"""Mining a transcript for failures and what fixed them."""
