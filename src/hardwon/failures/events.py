"""The events of failures and their fixes."""

from hardwon.failures.types import Case, Explanation, Failure, Feedback, HintGiven
from hardwon.types.events import EventType

FAILURE = EventType("failure", Failure, quotes=True)
CASE = EventType("case", Case, quotes=True)
EXPLANATION = EventType("explanation", Explanation, quotes=True)
FEEDBACK = EventType("feedback", Feedback)
HINT = EventType("hint", HintGiven)
EVENTS = (FAILURE, CASE, EXPLANATION, FEEDBACK, HINT)
