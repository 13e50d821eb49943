"""`ndse generate`."""

from typing import Any

from ndse.cli import options
from ndse.cli.outcome import search_into, show_outcome


@options.with_search_options
def generate(
    *,
    target: options.Target = None,
    label: options.Label = None,
    drop: options.Drop = None,
    shared: dict[str, Any],
    jobs: options.Jobs = 1,
    count: options.Count = 1,
    out: options.Out = None,
    format: options.Format = "csv",
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Make a dataset whose meta-features match a target's."""
    keywords = dict(locals())
    from ndse.generation.generate import generate

    show_outcome(search_into(generate, keywords.pop("target"), **keywords.pop("shared"), **keywords))
