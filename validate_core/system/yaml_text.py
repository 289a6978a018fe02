"""Writes plain data as YAML. It feeds the emitter directly, which is faster than `yaml.dump`."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

from validate_core.lazy import lazy_imports

with lazy_imports():
    import yaml


def dump_yaml(data: Any) -> str:
    try:
        dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
        return str(yaml.emit(_document(data), Dumper=dumper, allow_unicode=True, width=100))
    except UnicodeEncodeError:
        # A file name that isn't UTF-8: only the slow emitter can escape it.
        return str(yaml.emit(_document(data), Dumper=yaml.SafeDumper, width=100))


def _document(data: Any) -> Iterator[Any]:
    def events(value: Any) -> Iterator[Any]:
        if isinstance(value, dict):
            yield yaml.MappingStartEvent(None, None, True, flow_style=False)
            for key, item in value.items():
                yield _scalar(key)
                yield from events(item)
            yield yaml.MappingEndEvent()
        elif isinstance(value, list | tuple):
            yield yaml.SequenceStartEvent(None, None, True, flow_style=False)
            for item in value:
                yield from events(item)
            yield yaml.SequenceEndEvent()
        else:
            yield _scalar(value)

    yield from (yaml.StreamStartEvent(), yaml.DocumentStartEvent(explicit=False))
    yield from events(data)
    yield from (yaml.DocumentEndEvent(explicit=False), yaml.StreamEndEvent())


@functools.lru_cache(maxsize=1024, typed=True)
def _scalar(value: object) -> Any:
    representer: Any = yaml.representer.SafeRepresenter()
    resolver: Any = yaml.resolver.Resolver()
    node = representer.represent_data(value)
    unquoted = resolver.resolve(yaml.ScalarNode, node.value, (True, False))
    return yaml.ScalarEvent(None, node.tag, (unquoted == node.tag, type(value) is str), node.value)
