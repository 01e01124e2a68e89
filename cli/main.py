"""The `tabbot` command. Each subcommand imports only what it needs."""

import argparse
import atexit
import errno
import gc
import os
import sys

from tabbot.inference.errors import TabbotError, memory_reported

_COMMANDS = {
    "transcribe": "turn recordings into chords, tab, pictures and files",
    "compare": "check takes against a tab or a recording, and say what to work on",
    "run": "start the Discord bot, with settings from the environment or .env",
    "doctor": "check the token, intent, model and provider, and print the invite link",
}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    # Set before NumPy loads: starting its thread pool costs more than our small products gain.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        try:
            with memory_reported():
                sys.exit(_dispatch(sys.argv[1:]))
        finally:
            print(end="", flush=True)  # so that a failure shows here, not as Python exits
    except TabbotError as error:  # a missing ONNX Runtime shows as the subcommand is imported
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        reader_left = isinstance(error, BrokenPipeError)  # as in `tabbot ... | head`
        if not reader_left and error.errno not in _NO_ROOM:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for Python's last flush
        sys.exit(1 if reader_left else f"I can't write the output: {str(error.strerror).lower()}.")


def _dispatch(argv: list[str]) -> int:
    if argv[:1] in (["transcribe"], ["compare"]):
        # Searching the imported modules for garbage, early and at exit, is a tenth of a short run.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    if argv[:1] == ["transcribe"]:
        from tabbot.cli.transcribe import transcribe

        return transcribe(argv[1:])
    if argv[:1] == ["compare"]:
        from tabbot.cli.compare import compare

        return compare(argv[1:])

    from importlib.metadata import version

    parser = argparse.ArgumentParser(
        "tabbot", description="Guitar recordings to chord names, tab and fretboard pictures."
    )
    parser.add_argument("--version", action="version", version=version("tabbot"))
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary)
    if parser.parse_args(argv or ["--help"]).command == "run":
        from tabbot.bot.main import run

        return run()

    from tabbot.bot.doctor import doctor

    return doctor()


if __name__ == "__main__":
    main()
