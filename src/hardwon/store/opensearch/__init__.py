"""OpenSearch as the lexical index."""
