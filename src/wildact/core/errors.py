"""Faults in the user's input. Any other exception is a bug, and must stop the run."""


class WildactError(Exception):
    """The run cannot go on. The message names the cause and, where there is one, the remedy."""


class ClipRejected(WildactError):
    """One clip is at fault: it is listed with this message, and the others go on."""
