"""PostgreSQL as the record store, and pgvector as the vector index."""
