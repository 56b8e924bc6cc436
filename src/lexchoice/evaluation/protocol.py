"""How a table of examples is fitted and scored, and the validation of such tables."""

import json
from dataclasses import dataclass, fields, replace
from typing import Literal

import pandas as pd

from lexchoice.errors import LexchoiceError

COLUMN = "protocol"
BOOLEANS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}


@dataclass(frozen=True)
class Protocol:
    """How examples are fitted and scored. By default: one model, and equal weight for each item.

    Parameters
    ----------
    fit_each : str, optional
        Column whose values each get a separate model.
    average_over : str, optional
        Column of groups. A score is the mean over them, and they are the units of its interval.
    unit : str, default "document"
        Column of the independent units of an interval, if there is a single group.
    only : str, optional
        Boolean column. Only its true rows are scored.
    fewest : int, default 0
        Number of items of each label that a group needs to enter the mean.
    hidden : tuple of str, default ()
        Columns that reveal the label. In `predict` they are empty, or true if boolean.
    weighting : {"equal", "precision"}, default "equal"
        Whether groups have equal weights, or weights inverse to the variance of their scores.
    repeats : str, optional
        Column that numbers the draws, each of which is a separate cross-validation.

    Examples
    --------
    >>> rows = Protocol(fit_each="target").attach(pd.DataFrame({"target": ["note"]}))
    >>> Protocol.of(rows).fit_each
    'target'
    """

    fit_each: str | None = None
    average_over: str | None = None
    unit: str = "document"
    only: str | None = None
    fewest: int = 0
    hidden: tuple[str, ...] = ()
    weighting: Literal["equal", "precision"] = "equal"
    repeats: str | None = None

    def attach(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return a copy of `rows` with this protocol in the column `protocol`.

        Parameters
        ----------
        rows : pandas.DataFrame
            Examples or predictions. A protocol that they already have is replaced.
        """
        values = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}
        codes = pd.Series(0, rows.index, dtype="int8")
        return rows.assign(**{COLUMN: pd.Categorical.from_codes(codes, [json.dumps(values)])})

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Protocol:
        """Return the protocol attached to `rows`, else that of their items' task, else the default.

        Parameters
        ----------
        rows : pandas.DataFrame
            Examples or predictions. The ids of our items name their task, so these keep their
            protocol without the column.
        """
        protocols = set()
        for text in rows[COLUMN].unique() if COLUMN in rows else [None]:
            if not isinstance(text, str):
                unmarked_rows = rows[rows[COLUMN].isna()] if COLUMN in rows else rows
                protocols |= _resolve_protocols(unmarked_rows)
            else:
                values = json.loads(text)
                protocols.add(cls(**values | {"hidden": tuple(values.get("hidden", ()))}))
        if len(protocols) > 1:
            raise LexchoiceError(
                "These rows do not all have the same protocol. Score them apart, or give them "
                "one with `lexchoice.Protocol(…).attach(rows)`."
            )
        return protocols.pop() if protocols else cls()

    def get_column(self, rows: pd.DataFrame, name: str, table_name: str = "rows") -> pd.Series:
        """Return a column without empty cells: grouping would drop their rows silently."""
        if name not in rows:
            field = next((key for key, value in vars(self).items() if value == name), None)
            cause = f", which their protocol needs for `{field}`" if field else ""
            raise LexchoiceError(f"The {table_name} lack the column `{name}`{cause}.")
        if (is_empty := rows[name].isna()).any():
            index = int(is_empty.argmax())
            item = f" (item {rows['item'].iloc[index]})" if "item" in rows else ""
            raise LexchoiceError(f"Row {index + 1} of the {table_name}{item} has no `{name}`.")
        return rows[name]

    def validate_rows(
        self, rows: pd.DataFrame, table_name: str, *required: str | None
    ) -> pd.DataFrame:
        """Return `rows` with a range index, and with plain dtypes in the checked columns."""
        rows = rows.reset_index(drop=True)
        for name in filter(None, ["item", *required, self.unit, self.average_over, self.repeats]):
            column = self.get_column(rows, name, table_name)
            if isinstance(column.dtype, pd.api.extensions.ExtensionDtype) and column.dtype != "str":
                rows[name] = column.astype(object).infer_objects()
        return rows


# The English side of a parallel text reveals a test item's label.
COGNATE_PROTOCOL = Protocol(
    fit_each="target",
    average_over="target",
    only="confirmed",
    fewest=5,
    hidden=("english", "translation", "confirmed"),
)
EVERY_USE_PROTOCOL = Protocol(fit_each="target", hidden=("translation", "acceptable"))
DETECTION_PROTOCOL = Protocol(hidden=("error", "corrections"))
PROTOCOLS_BY_ITEM_PATTERN = {
    "fr-[0-9a-f]{10}": COGNATE_PROTOCOL,
    "zh-[0-9a-f]{10}": Protocol(),
    "use-[0-9a-f]{10}": EVERY_USE_PROTOCOL,
    "zh-[0-9]+-[0-9]+$": DETECTION_PROTOCOL,
}


def _resolve_protocols(rows: pd.DataFrame) -> set[Protocol]:
    """Return the protocols of the tasks that the ids of the test items name."""
    if "item" not in rows:
        return {Protocol()}
    items, protocols = rows["item"].astype(str), set()
    if "test" in rows and (is_tested := fill_empty(rows["test"]) != "").any():
        items = items[is_tested]
    for pattern, protocol in PROTOCOLS_BY_ITEM_PATTERN.items():
        if (is_match := items.str.match(pattern)).any():
            protocols.add(replace(protocol, repeats="draw" if "draw" in rows else None))
            items = items[~is_match]
    return protocols | ({Protocol()} if len(items) else set())


def fill_empty(column: pd.Series) -> pd.Series:
    """Replace missing values, such as a CSV reader makes of empty text, with empty text."""
    if column.dtype == "str":
        return column.fillna("")
    return column.astype(object).where(column.notna(), "").infer_objects()


def parse_booleans(column: pd.Series) -> pd.Series:
    """Convert a column to `bool` by its values' meaning: `bool("False")` would be true."""
    if column.dtype == bool:
        return column
    parsed = column.astype(str).str.strip().str.lower().map(BOOLEANS)
    if parsed.isna().any():
        value = column[parsed.isna()].iloc[0]
        raise LexchoiceError(f"The column `{column.name}` must be true or false, not “{value}”.")
    return parsed.astype(bool)
