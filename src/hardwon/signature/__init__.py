"""Signatures: the same failure gets the same one on every run, and a different failure gets another.

Hooks import this package on every failed command, so it uses the standard library only and compiles a pattern
only once a line holds the word that the pattern is about.
"""

from hardwon.signature.masks import normalise
from hardwon.signature.signing import VERSION, Signature, excerpt, sign

__all__ = ["VERSION", "Signature", "excerpt", "normalise", "sign"]
