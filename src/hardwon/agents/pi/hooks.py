"""pi's hooks. Our extension turns its events into Claude Code's."""

from hardwon.agents import payloads

understand, reply = payloads.understand, payloads.reply
