"""Mining a transcript for failures and what fixed them."""

from hardwon.learn.cases.miner import CaseMiner

VERSION = 1

__all__ = ["VERSION", "CaseMiner"]
