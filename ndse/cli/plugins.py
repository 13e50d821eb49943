"""`ndse plugins`."""

from ndse.cli.terminal import show_table


def plugins() -> None:
    """List the installed methods, optimizers, fitness plugins and feature sets."""
    from ndse.core import registry

    rows = [(kind, group, ", ".join(registry.plugins(kind))) for kind, group in registry.GROUPS.items()]
    show_table(["kind", "entry-point group", "names"], rows)
