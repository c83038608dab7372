"""Clients of embedding, reranking and chat models."""
