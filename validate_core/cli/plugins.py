"""`validate plugins`"""

from __future__ import annotations

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.host.hooks import API_VERSION
from validate_core.host.registry import KINDS, Host, installed
from validate_core.records.codec import to_data


@click.command("plugins")
@options.as_json
def command(as_json: bool) -> int:
    """List the plugins, and what each registers."""
    host = installed()
    registered = {plugin.name: _registered_by(host, plugin.name) for plugin in host.plugins}
    if as_json:
        rows = [
            {**to_data(plugin), **registered[plugin.name], "error": host.broken.get(plugin.name)}
            for plugin in host.plugins
        ]
        print_json({"api_version": API_VERSION, "plugins": rows})
    else:
        say(f"Plugin API version {API_VERSION}")
        for plugin in host.plugins:
            say(f"\n{plugin.name} ({plugin.distribution} {plugin.version})")
            for kind, names in registered[plugin.name].items():
                if names:
                    say(f"  {kind.replace('_', ' ')}: {', '.join(names)}")
            if plugin.name in host.broken:
                say(f"  broken: {host.broken[plugin.name]}")
    return 1 if host.broken else 0


def _registered_by(host: Host, plugin: str) -> dict[str, list[str]]:
    return {
        kind: [name for name, (owner, _) in host.registered(kind).items() if owner == plugin]
        for kind in KINDS
    }
