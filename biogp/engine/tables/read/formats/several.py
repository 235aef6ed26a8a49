"""One of several tables that a file of a named format holds."""

from biogp.engine.common.problems import counted
from biogp.engine.tables.options import ask

MOST_NAMED = 10  # in a message, so that it stays readable


def chosen(names: list[str], table: int | None, notes: list[str], is_plain: bool = True) -> int:
    """The place of the one that `table` picks, or else of the first, if that `is_plain`ly meant."""
    if len(names) == 1:
        return 0
    numbered = "; ".join(f"{number}: {name}" for number, name in enumerate(names[:MOST_NAMED], 1))
    holds = f"The file holds {counted(len(names), 'table')} ({numbered})."
    if (table or 1) > len(names) or not (table or is_plain):
        raise ask(f"{holds} Say which with `table`.", "table", [*range(1, len(names) + 1)])
    notes.append(f"{holds} Read table {table or 1}; `table` picks another.")
    return (table or 1) - 1
