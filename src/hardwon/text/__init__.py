"""Text as text: measuring, decoding, and splitting into sentences, words and shell commands."""
