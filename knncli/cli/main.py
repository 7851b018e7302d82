"""The command line: arguments in, exit status out. It loads numpy only once there is work to do."""

from contextlib import suppress
from typing import Any, NoReturn

import click

from knncli.cli import process, signals
from knncli.errors import ReturnCode
from knncli.version import __version__

HELP = """Stata's discrim knn, without Stata. The words after the options are Stata commands.

\b
Examples:
  knncli 'sysuse default; discrim knn std(balance income), group(default) k(5)'
  knncli -d data.csv 'discrim knn x*, group(y) k(1/25) folds(10)'
  cat data.csv | knncli -d - 'discrim knn x*, group(y) k(3) lootable'
  knncli do analysis.do
  knncli -q -m credit.knn -d new.csv 'predict risk; export delimited -'
  knncli help discrim

With no command, knncli reads commands from a pipe or, on a terminal, opens a prompt.
The exit status is 0, 1 if a command failed, or 2 for misuse.
"""


def _complete_command(context: click.Context, _: click.Parameter, start: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    if context.params.get("words"):
        return [CompletionItem(start, type="file")]
    from knncli.stata.commands.table import COMMANDS

    return [name for name in COMMANDS.first_words() if name.startswith(start)]


@click.command(
    help=HELP,
    context_settings={"help_option_names": ["-h", "--help"], "ignore_unknown_options": True},
)
@click.option(
    "-d",
    "--data",
    type=click.Path(allow_dash=True, readable=False),
    metavar="FILE",
    help="Load a CSV, Stata, Excel, Parquet, SPSS, SAS, JSON or ARFF file first; - is stdin.",
)
@click.option(
    "--missing", multiple=True, metavar="WORDS", help="Words that mean missing in that file."
)
@click.option(
    "-m",
    "--model",
    type=click.Path(readable=False),
    metavar="FILE",
    help="Load a saved model first.",
)
@click.option("-q", "--quiet", is_flag=True, help="Print no reports.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object per command, in place of tables."
)
@click.option(
    "-b", "--batch", is_flag=True, help="Write all output to NAME.log, after the do-file NAME."
)
@click.option(
    "--skip-unsupported", is_flag=True, help="Pass over graphs and other models, with a note."
)
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Use at most N threads.")
@click.option("--scheduler", metavar="ADDRESS", help="Search on the Dask cluster at this address.")
@click.version_option(__version__, message="knncli %(version)s")
@click.argument("words", nargs=-1, metavar="[COMMAND]...", shell_complete=_complete_command)
def knncli(words: tuple[str, ...], **options: Any) -> int:
    for place, word in enumerate(words):
        if word.startswith("--") or (place == 0 and word.startswith("-")):
            known = [name for parameter in knncli.params for name in parameter.opts]
            raise click.NoSuchOption(word, possibilities=known)
    if options["missing"] and not options["data"]:
        raise click.UsageError(
            "--missing goes with -d; in a script, use import delimited's missing()"
        )
    if options["data"] == "-" and not words:
        raise click.UsageError(
            "-d - reads the data from standard input, so give the command as an argument"
        )
    if options["batch"] and not words:
        raise click.UsageError("-b needs a command, as in: knncli -b do analysis.do")
    from knncli.cli.launch import Launch

    return Launch(words, **options).run()


def _tell(message: str) -> None:
    """If even stderr fails, the exit status must speak alone."""
    with suppress(OSError):
        click.echo(message, err=True)


def _run() -> int:
    try:
        return knncli.main(prog_name="knncli", standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        return error.exit_code
    except click.Abort:
        _tell("--Break--\nr(1);")
        return 130
    except OSError as error:  # from --help or --version, as a run reports its own
        _tell(f"standard output: {error.strerror}\nr({ReturnCode.FILE_FAILED});")
        return 1


def main() -> NoReturn:
    process.tune()
    try:
        signals.heed()
        process.leave(_run())
    except signals.Stopped as stopped:
        _tell(f"stopped by {stopped.cause.name}")
        stopped.resend()
        raise
