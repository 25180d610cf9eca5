"""Printing users' own text."""

from collections.abc import Mapping

_SHOWN = 10


def plain(text: object) -> str:
    """A file's name may hold characters that would steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))


def say(text: object = "") -> None:
    print(plain(text), flush=True)


def say_rejected(rejected: Mapping[str, str], table: object = None) -> None:
    if rejected:
        say(f"Rejected {count(len(rejected), 'clip')}{f' (see {table})' if table else ''}:")
        for clip, reason in list(rejected.items())[:_SHOWN]:
            say(f"  {clip}: {reason}")
        if len(rejected) > _SHOWN:
            say(f"  and {len(rejected) - _SHOWN} more")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
