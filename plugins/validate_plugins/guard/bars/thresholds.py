"""A tool's own threshold that is looser than at the base."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from validate_core.api import Finding, GuardContext, folder_of, is_within
from validate_plugins.guard.bars.limits import Limit, limits_in
from validate_plugins.guard.bars.places import ASK_A_PERSON
from validate_plugins.guard.configs import ConfigEdit, Setting, config_edits, is_config, settings_in
from validate_plugins.guard.findings import suspect_pattern


def findings(context: GuardContext) -> list[Finding]:
    edits = context.shared(config_edits)
    return [finding for edit in edits for finding in _of_file(edit, edits, context)]


def _of_file(
    edit: ConfigEdit, edits: Sequence[ConfigEdit], context: GuardContext
) -> Iterator[Finding]:
    folder, change = folder_of(edit.file.path), context.change
    if not (change.tree.under(folder) and any(limits_in((*edit.added, *edit.removed)))):
        return
    before, after = _by_name(edit.before), _by_name(edit.after)
    for name, olds in before.items():
        news = after.get(name, [])
        if len(news) < len(olds):
            news = news + _moved_or_inherited(name, edit, edits, context)
        news.sort(key=lambda limit: -limit.strictness)
        # Of several with one name, the strictest answers for the strictest.
        for rank, old in enumerate(olds):
            new = news[min(rank, len(news) - 1)] if news else None
            is_idle = new is None and old.strictness == 0 and "floor" in name
            if (new.strictness if new else old.unset) < old.strictness and not is_idle:
                yield _finding(old, new, blocks=bool(new) or _is_only_dropped(old, edit, edits))
                break
    for name in sorted(after.keys() - before.keys()):
        new = after[name][-1]
        if old_limit := _overridden(new, edit, edits, context):
            yield _finding(old_limit, new, blocks=True)
        elif new.strictness < new.unset and _was_in_force(new, edit):
            said = f"{new.setting} eases {name}"
            yield _suspect(new.setting, said, (name, new.strictness), blocks=True)


def _by_name(settings: Sequence[Setting]) -> dict[str, list[Limit]]:
    found = defaultdict(list)
    for limit in sorted(limits_in(settings), key=lambda limit: -limit.strictness):
        found[limit.name].append(limit)
    return dict(found)


def _around(edit: ConfigEdit, context: GuardContext, *, at_base: bool) -> Iterator[Limit]:
    """The limits of the other files in its folder and above, the nearest first."""
    tree = context.change.base_tree if at_base else context.change.tree
    own = edit.file.path
    paths = [p for p in tree.files if is_within(own, folder_of(p)) and p != own and is_config(p)]
    for path in sorted(paths, key=lambda path: -path.count("/")):
        yield from limits_in(settings_in(tree, path) or ())


def _moved_or_inherited(
    name: str, edit: ConfigEdit, edits: Sequence[ConfigEdit], context: GuardContext
) -> list[Limit]:
    moved = (limit for other in edits if other is not edit for limit in limits_in(other.added))
    found = [limit for limit in moved if limit.name == name]
    return (
        found or [each for each in _around(edit, context, at_base=False) if each.name == name][:1]
    )


def _overridden(
    new: Limit, edit: ConfigEdit, edits: Sequence[ConfigEdit], context: GuardContext
) -> Limit | None:
    """A stricter value that governed the same files, and that the new one takes over from."""
    is_variant = new.setting.tool == "tsc" and not edit.file.path.endswith("tsconfig.json")
    if is_variant or not context.change.base_tree.under(new.setting.folder):
        return None
    old = next((e for e in _around(edit, context, at_base=True) if e.name == new.name), None)
    if old is None or any(old.setting in other.removed for other in edits):
        return None
    return old if new.strictness < old.strictness else None


def _was_in_force(new: Limit, edit: ConfigEdit) -> bool:
    """A tool that is adopted gently was never strict."""
    tools = [
        tool for tool in ("jacoco", "checkstyle", "pmd", "spotbugs") if tool in new.setting.key
    ]
    return any(tool in f"{old.key} {old.value}" for old in edit.before for tool in tools)


def _is_only_dropped(old: Limit, edit: ConfigEdit, edits: Sequence[ConfigEdit]) -> bool:
    """Not where a preset, a variable or another tool may have taken it over."""
    added = [setting for each in edits for setting in each.added]
    is_indirect = any(
        new.key == "extends" or (new.key == old.setting.key and "$" in new.value) for new in added
    )
    tools = {setting.tool for each in edits for setting in each.before}
    is_left = not any(setting.tool == old.setting.tool for setting in edit.after)
    is_succeeded = any(limit.setting.tool not in tools for limit in limits_in(added))
    return not (is_indirect or (is_left and is_succeeded))


def _finding(old: Limit, new: Limit | None, *, blocks: bool) -> Finding:
    said = f"{old.name} was removed: it was {old.setting}"
    if new:
        said = f"{old.name} was eased from {old.setting} to {new.setting}"
    content = old.name, old.strictness, new and new.strictness
    return _suspect((new or old).setting, said, content, blocks=blocks)


def _suspect(setting: Setting, said: str, content: object, *, blocks: bool) -> Finding:
    return suspect_pattern(
        "threshold-lowered", setting.place, said, content, blocks=blocks, advice=ASK_A_PERSON
    )
