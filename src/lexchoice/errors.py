"""Exceptions and log messages for the user."""

import sys
from collections.abc import Callable
from typing import TextIO


class LexchoiceError(Exception):
    """An error in the input or the environment. Its message is one line."""

    @property
    def _render_traceback_(self) -> Callable[[], list[str]]:
        """IPython's hook: show only the message, unless it was caused by the user's own code."""
        if self.__cause__:
            raise AttributeError("_render_traceback_")
        return lambda: [str(self)]


class UnreachableError(LexchoiceError):
    """A corpus or a model cannot be downloaded."""


def get_log_stream() -> TextIO:
    """Standard error, except in a notebook, which would show it on a red background."""
    return sys.stdout if "ipykernel" in type(sys.stdout).__module__ else sys.stderr


def log_message(message: str) -> None:
    print(message, file=get_log_stream(), flush=True)
