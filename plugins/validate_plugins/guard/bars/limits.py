"""The values that settings give to tools' thresholds and strictness switches."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from validate_plugins.guard.configs import Setting
from validate_plugins.guard.known_tools import all_tools, family_of, hint_pattern, normalize_key

if TYPE_CHECKING:
    from validate_core.api import Tool, ToolThreshold

_NUMBER = re.compile(r"-?\d+(\.\d+)?%?")
_ARGUMENT_KEY = re.compile(r".*(commands|args?|add)$")
_NO_LIMIT = float("-inf")


@dataclass(frozen=True)
class ThresholdValue:
    """The value that one setting gives to one `threshold` of `tool`."""

    name: str
    #: More is stricter: a ceiling is negative, and a switch is 1 or 0.
    strictness: float
    setting: Setting
    tool: Tool
    threshold: ToolThreshold

    @property
    def default_strictness(self) -> float:
        """The strictness that holds where it is not set."""
        threshold = self.threshold
        if threshold.option or (threshold.default is None and _is_numeric(threshold)):
            return _NO_LIMIT
        return _strictness(threshold, threshold.default or 0)


def limits_in(settings: Iterable[Setting]) -> Iterator[ThresholdValue]:
    """Yield each threshold that one of `settings` sets, as a key or in a command."""
    thresholds = [(tool, each) for tool in all_tools() for each in tool.thresholds]
    for setting in settings:
        is_command = _holds_command(setting)
        is_number = bool(_NUMBER.fullmatch(setting.value))
        for tool, threshold in thresholds:
            if threshold.option:
                if is_command:
                    yield from _from_options(setting, tool, threshold)
            # A value with a `$` is a variable's, which we can't know.
            elif is_number == _is_numeric(threshold) and "$" not in setting.value:
                yield from _from_key(setting, tool, threshold)


def _is_numeric(threshold: ToolThreshold) -> bool:
    return threshold.kind in ("floor", "ceiling")


def _holds_command(setting: Setting) -> bool:
    patterns = _ARGUMENT_KEY, hint_pattern("script_keys"), hint_pattern("argument_keys")
    return any(pattern.match(setting.full_key) for pattern in patterns)


def _from_key(setting: Setting, tool: Tool, threshold: ToolThreshold) -> Iterator[ThresholdValue]:
    groups: tuple[str, ...] = ()
    if threshold.key:
        if setting.family != family_of(tool) or setting.key != normalize_key(threshold.key):
            return
    elif match := tool.regex(threshold.pattern).fullmatch(setting.full_key):
        groups = match.groups()
    else:
        return
    value: float = setting.value in ("true", "strict")
    if _is_numeric(threshold):
        value = float(setting.value.rstrip("%"))
        if threshold.ratio and value <= 1 and "%" not in setting.value:
            value = round(value * 100, 6)
    name = _name(tool, threshold, setting.name, groups)
    yield ThresholdValue(name, _strictness(threshold, value), setting, tool, threshold)


def _from_options(
    setting: Setting, tool: Tool, threshold: ToolThreshold
) -> Iterator[ThresholdValue]:
    for match in tool.regex(threshold.option).finditer(setting.value):
        if digits := re.match(r"\d+(\.\d+)?", match.groupdict().get("number") or "1"):
            name = _name(tool, threshold, re.split("[= ]", match[0])[0], match.groups())
            yield ThresholdValue(
                name, _strictness(threshold, float(digits[0])), setting, tool, threshold
            )


def _name(tool: Tool, threshold: ToolThreshold, written: str, groups: Iterable[str]) -> str:
    if not threshold.name:
        return f"{tool.name}'s `{threshold.key or written}`"
    try:
        return threshold.name.format(*groups)
    except (LookupError, ValueError):
        cause = "each `{}` in a threshold's `name` needs a group of its pattern"
        raise tool.error(cause, threshold.name) from None


def _strictness(threshold: ToolThreshold, value: float) -> float:
    if threshold.kind == "ceiling":
        return -value
    return not value if threshold.kind == "escape" else value
