"""The `asmaudit` command."""

from typing import Annotated

import typer

from asmaudit import __version__
from asmaudit.cli import audit_commands, contig_commands, model_commands, training_commands
from asmaudit.cli.runner import new_app, run_app

app = new_app("Check genome and metagenome assemblies and their bins, without a reference.")
app.add_typer(audit_commands.app)
app.add_typer(contig_commands.app)
app.add_typer(model_commands.app)
app.add_typer(training_commands.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(__version__)
        raise typer.Exit


@app.callback(no_args_is_help=True)
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    run_app(app)
