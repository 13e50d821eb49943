"""What typer does not do by itself: flags that take several values, as in `--drop id name`, and plainer help."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from ndse.core.errors import InputError


class Group(TyperGroup):
    """`ndse` itself."""

    def get_params(self, ctx: Any) -> list[Any]:
        return _plain_switches(super().get_params(ctx))


class Command(TyperCommand):
    """A command in which an option whose metavar ends in "..." takes every value up to the next flag."""

    def get_params(self, ctx: Any) -> list[Any]:
        return _plain_switches(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [one for one in self.get_params(ctx) if isinstance(one, TyperOption)]
        flags = {flag for one in options for flag in one.opts}
        subject = next((flag for flag in ("--target", "--from") if flag in flags), None)
        if subject and args and not args[0].startswith("-") and subject not in args:
            raise InputError(f"`{ctx.command_path}` takes {args[0]!r} after a flag. Write {subject} before it.")
        needed = sum(isinstance(one, TyperArgument) and one.required for one in self.params)
        further, positional = _further_values(
            args, TyperCommand(None, params=[*options], add_help_option=False).make_parser(ctx)
        )
        # In `describe --drop id name data.csv`, the last value is the command's own argument.
        for _ in range(min(needed - positional, len(further))):
            further.popitem()
        repeated = [f"{further[index]}={word}" if index in further else word for index, word in enumerate(args)]
        return super().parse_args(ctx, repeated)


def _plain_switches(parameters: list[Any]) -> list[Any]:
    """Help would show `--force <bool>`, as if it took a value."""
    for one in parameters:
        if isinstance(one, TyperOption) and one.is_flag:
            one.metavar = ""
    return parameters


def _further_values(words: list[str], parser: Any) -> tuple[dict[int, str], int]:
    """The flag of each word that is a second or later value, by position, and the number of arguments."""
    parser.allow_interspersed_args = False
    further: dict[int, str] = {}
    positional, flag, rest = 0, None, list(words)
    while True:
        # The parser stops at each word that it cannot give to an option.
        _, rest, seen = parser.parse_args(rest)
        index = len(words) - len(rest)
        if not rest or "--" in words[index - 1 : index]:
            return further, positional + len(rest)
        if seen:
            flag = seen[-1].opts[0] if (seen[-1].metavar or "").endswith("...") else None
        if flag:
            further[index] = flag
        positional, rest = positional + (not flag), rest[1:]
