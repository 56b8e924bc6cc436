"""The type of every `config` parameter, importable without the cost of `lexchoice.settings`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexchoice.settings import Study

# A type alias is evaluated lazily, so signatures show its name without resolving `Study`.
type Config = str | Path | dict[str, Any] | Study | None
