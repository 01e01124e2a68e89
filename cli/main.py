"""The `tabbot` command. Each subcommand imports only what it needs."""

import argparse
import os
import sys

from tabbot.inference.errors import TabbotError

_COMMANDS = {
    "transcribe": "turn recordings into chords, tab, pictures and files",
    "run": "start the Discord bot, with settings from the environment or .env",
    "doctor": "check the token, intent, model and provider, and print the invite link",
}


def main() -> None:
    # Set before NumPy loads: starting its thread pool costs more than our small products gain.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        sys.exit(_dispatch(sys.argv[1:]))
    except TabbotError as error:  # a missing ONNX Runtime shows as the subcommand is imported
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as in `tabbot ... | head`; Python's last flush must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _dispatch(argv: list[str]) -> int:
    if argv[:1] == ["transcribe"]:
        from tabbot.cli.transcribe import transcribe

        return transcribe(argv[1:])

    parser = argparse.ArgumentParser(
        "tabbot", description="Guitar recordings to chord names, tab and fretboard pictures."
    )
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
