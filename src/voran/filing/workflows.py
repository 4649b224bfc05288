"""The run's workflow, where evals and monitoring look for it."""

from voran.filing.advice import ADVICE

WORKFLOWS = (ADVICE,)
