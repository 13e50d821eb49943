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
        options = {flag: one for one in self.params if isinstance(one, TyperOption) for flag in one.opts}
        needed = sum(isinstance(one, TyperArgument) and one.required for one in self.params)
        further, positional = _further_values(args, options)
        subject = next((flag for flag in ("--target", "--from") if flag in options), None)
        if subject and args and not args[0].startswith("-") and subject not in args:
            raise InputError(f"`{ctx.command_path}` takes {args[0]!r} after a flag. Write {subject} before it.")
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


def _further_values(words: list[str], options: dict[str, TyperOption]) -> tuple[dict[int, str], int]:
    """The flag of each word that is a second or later value, by position, and the number of arguments."""
    further: dict[int, str] = {}
    positional, collecting, value_due = 0, None, False
    for index, word in enumerate(words):
        if value_due:
            value_due = False
        elif word == "--":
            return further, positional + len(words) - index - 1
        elif word.startswith("-"):
            flag, equals, _ = word.partition("=")
            option = options.get(flag)
            value_due = option is not None and not option.is_flag and not equals
            collecting = flag if option is not None and (option.metavar or "").endswith("...") else None
        elif collecting:
            further[index] = collecting
        else:
            positional += 1
    return further, positional
