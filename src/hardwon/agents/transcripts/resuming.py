"""The command that takes a conversation up again in its agent."""

import re
import shlex

from hardwon.agents.registry import AGENTS
from hardwon.types.turns import Transcript


def resume_command(transcript: Transcript) -> str:
    """A shell command to run in the conversation's folder, or an empty string where the agent has none."""
    if not (agent := AGENTS.get(transcript.agent)):
        return ""
    arguments = agent.files.resume(transcript.conversation, transcript.path)
    # The id comes from the file: one that starts with a dash would be taken for an option.
    if transcript.conversation in arguments and not re.fullmatch(r"\w[\w.-]*", transcript.conversation):
        return ""
    return shlex.join([agent.program, *arguments])
