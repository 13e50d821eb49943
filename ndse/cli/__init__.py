"""The `ndse` command. Commands import NumPy and the library when they run, so that help answers at once."""

import errno
import gc
import io
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

import ndse
from ndse.cli import (
    contrast,
    datasets,
    describe,
    distill,
    features,
    fill,
    generate,
    plugins,
    recommend,
    sample,
    selector,
    stream,
    study,
    suite,
    twin,
    verify,
)
from ndse.cli.parsing import Command, Group
from ndse.cli.terminal import INTERRUPTED, fail, notices
from ndse.core.errors import InputError, NdseError
from ndse.core.shadowing import refuse_hidden_package

_COMMANDS: list[Callable[..., None]] = [
    generate.generate,
    twin.twin,
    sample.sample,
    describe.describe,
    distill.distill,
    suite.suite,
    fill.fill,
    stream.stream,
    study.study,
    contrast.contrast,
    selector.selector,
    recommend.recommend,
    verify.verify,
    datasets.datasets,
    features.features,
    plugins.plugins,
]


def run_as_program() -> int:
    """`main` in a process of its own, where the garbage collector can be told to leave the libraries alone."""
    # Imports make many lasting objects, which it would otherwise walk again and again, and once more at exit.
    gc.set_threshold(500_000)
    status = main()
    gc.freeze()
    return status


# CPython maps and unmaps a chunk of its stack whenever calls cross a chunk's end (its issue 142183), which can add a
# fifth to Numba's compiling. One outsize frame gets a chunk with room for all the calls above it.
run_as_program.__code__ = run_as_program.__code__.replace(co_stacksize=2**16)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default the process's own, and return its exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    # Python has None for a stream that the caller has closed, as with `2>&-`.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    try:
        with notices():
            status = _application(arguments[:1])(arguments or ["--help"], prog_name="ndse", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "ndse")
        cause = error.format_message()
        stop = "" if cause.endswith((".", "?")) else "."
        return _fail(f"{cause}{stop} See `{command} --help`.", error.exit_code)
    except InputError as error:
        return _fail(str(error), 2)
    except NdseError as error:
        return _fail(str(error), 1)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        fix = " Free some, or write elsewhere." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        return _fail(f"{error.strerror or error}{place}.{fix}", 1)
    except MemoryError:
        return _fail("Out of memory. Use a smaller table, or fewer --jobs.", 1)
    except KeyboardInterrupt:
        return INTERRUPTED
    return status or 0


def _fail(message: str, status: int) -> int:
    fail(message)
    return status


def _application(named: Sequence[str] = ()) -> typer.Typer:
    """With the `named` command alone if there is one, since building them all takes a twentieth of a second."""
    application = typer.Typer(
        cls=Group,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_before_any_command)
    for command in [command for command in _COMMANDS if command.__name__ in named] or _COMMANDS:
        application.command(cls=Command)(command)
    return application


def _print_version(asked: bool) -> None:
    if asked:
        print(f"ndse {ndse.__version__}")
        raise typer.Exit


def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Synthesise tabular datasets with given meta-features. Try: ndse generate --target vote"""
    refuse_hidden_package()
