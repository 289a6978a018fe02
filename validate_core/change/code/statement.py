"""The unit that a coverage tool counts and that a change is compared by."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(slots=True, eq=False)
class Statement:
    """A statement or a header, without its comments, its types and the statements inside it."""

    #: How many blocks lie around it. Classes and namespaces don't count.
    depth: int
    #: The last line of its body, or else its own last line.
    end: int
    #: The function or class that it defines.
    name: str = ""
    tokens: tuple[bytes, ...] = ()
    #: The lines that hold its tokens, in order.
    lines: list[int] = field(default_factory=list)
    #: For a later line, the line on which the expression that it continues begins.
    continues: dict[int, int] = field(default_factory=dict)
