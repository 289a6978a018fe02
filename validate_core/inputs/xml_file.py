"""The one way to read XML: no entities, nothing fetched, and bounded depth."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

from validate_core.errors import InputError
from validate_core.inputs.text import NESTING_LIMIT

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def parse_xml(content: bytes, name: str) -> Element:
    """The root element, with the namespace dropped from every tag."""
    from defusedxml import DefusedXmlException, ElementTree

    depth = 0
    try:
        for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > NESTING_LIMIT:
                raise InputError(f"nested deeper than the limit of {NESTING_LIMIT} levels", name)
            element.tag = element.tag.rpartition("}")[2]
    except DefusedXmlException:
        raise InputError("declares XML entities, which are refused", name) from None
    except ElementTree.ParseError as error:
        cause = str(error).partition(": line")[0]
        raise InputError(f"not valid XML: {cause}", name, error.position[0]) from None
    except (LookupError, ValueError) as error:
        raise InputError(f"not valid XML: {error}", name, 1) from None
    root: Element = element
    return root
