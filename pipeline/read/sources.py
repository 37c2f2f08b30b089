"""What the user names: a catalogue id, a file, a folder, standard input or shorthand.

A file is tried first, so one called `nsud` is not taken for the nickname. The readers of files and of shorthand are
slow to import, and are loaded only when they are needed.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath

from pipeline.errors import InputError, Problems, located, quoted, suggestion
from pipeline.paytable.grammar import names_several_hands
from pipeline.paytable.model import MAX_NAME_LENGTH, Paytable
from pipeline.spelling import command, option

from .catalogue import catalogue, catalogue_ids, catalogue_paytable, search
from .features import with_named_feature
from .files import STDIN, SWEEP_SUFFIX, read_bytes
from .games import GAMES_FILE, NO_HINTS, Hints

PASTED = "the pasted text"
EXTENSIONS = (".toml", ".csv", ".tsv", ".xlsx", ".json", ".html", ".htm", ".md", ".txt")  # Sought in a folder.
_MOST_CLASHES_NAMED = 100

Reader = Callable[[], list[Paytable]]  # It holds a file's bytes, so another machine can call it.


def load_one(source: str, hints: Hints = NO_HINTS) -> Paytable:
    paytables = load_source(source, hints)
    if len(paytables) > 1:
        choices = "".join(f"\n  {source}#{number}  {paytable.name}" for number, paytable in enumerate(paytables, 1))
        raise InputError(f"{source} has {len(paytables)} paytables. Choose one:{choices}")
    return paytables[0]


def load_source(source: str, hints: Hints = NO_HINTS) -> list[Paytable]:
    """Every paytable that one argument names."""
    if source == STDIN or _is_file(source):
        return _file_reader(source, "stdin" if source == STDIN else Path(source).stem, hints)()
    if _is_a_table(source):
        return load_content(source, "", hints)
    if (choice := re.fullmatch(r"(.+)#(\d{1,6})", source)) and (choice[1] == STDIN or _is_file(choice[1])):
        paytables, number = load_source(choice[1], hints), int(choice[2])
        if not 1 <= number <= len(paytables):
            raise InputError(f"{source}: the file's paytables are #1 to #{len(paytables)}.")
        return [paytables[number - 1]]
    return [_load_named(source, hints)]


def load_content(content: bytes | str, name: str = "", hints: Hints = NO_HINTS) -> list[Paytable]:
    """The same from text, or from the bytes of the file `name`. It opens no file."""
    if isinstance(content, str):
        if not _is_a_table(content) and not content.lstrip().startswith(tuple("{[<")):
            return [_load_named(content.strip(), hints)]
        content = content.encode(errors="replace")
    return _read(content, name or PASTED, PurePath(name).stem or "pasted", hints)


def load_all(sources: Sequence[str | Paytable], hints: Hints = NO_HINTS) -> list[Paytable]:
    """The paytables of all the arguments, or of the catalogue if there are none. Reports every bad file."""
    check_hints(hints, bool(sources))
    if not sources:
        return catalogue()
    problems, paytables = Problems(), []
    for source in sources:
        with problems.gather():
            for read in readers(source, hints, None, problems):
                with problems.gather():
                    paytables += read()
    check_ids(((paytable.id, paytable.origin) for paytable in paytables), problems)
    problems.raise_any()
    return sorted(paytables, key=lambda paytable: paytable.id)


def check_hints(hints: Hints, has_sources: bool) -> None:
    if hints.plays and not hints.feature:
        raise InputError(f"here {option('plays')} only chooses a feature's settings. Add {option('feature')}.")
    if hints.feature and not has_sources:
        raise InputError(f"{option('feature')} is for the paytables that you name. The catalogue has its own.")


def check_ids(ids_and_origins: Iterable[tuple[str, str]], problems: Problems) -> None:
    origins, clashes = dict[str, str](), 0
    for paytable_id, origin in ids_and_origins:
        if (key := paytable_id.casefold()) in origins and (clashes := clashes + 1) <= _MOST_CLASHES_NAMED:
            problems.add(
                f"{origins[key]} and {origin} both have the id {quoted(paytable_id)} "
                "(letter case does not count). Rename one, or give it another `id`."
            )
        origins.setdefault(key, origin)


def readers(source: str | Paytable, hints: Hints, skip: Path | None, problems: Problems) -> Iterator[Reader]:
    """One for each file that an argument names. The folder `skip` is not searched: outputs may lie among inputs."""
    if isinstance(source, Paytable):
        yield partial(list, [with_hinted_feature(source, hints)])
    elif _is_file(source):
        yield _file_reader(source, Path(source).stem, hints)
    elif os.path.isdir(source):  # noqa: PTH112 - unlike Path, it takes any text.
        folder = Path(source)
        files = list(_paytable_files(folder, {skip.resolve()} - {folder.resolve()} if skip else set()))
        if not files:
            raise InputError(f"{folder}: there are no paytable files in this folder.")
        for file in files:
            with problems.gather():
                default_id = "/".join((*file.parts[len(folder.parts) : -1], file.stem))
                yield _file_reader(str(file), default_id, hints)
    else:
        yield partial(list, [with_hinted_feature(paytable, hints) for paytable in load_source(source, hints)])


def with_hinted_feature(paytable: Paytable, hints: Hints) -> Paytable:
    if hints.feature is None:
        return paytable
    with located(paytable.origin or paytable.id):
        return with_named_feature(paytable, hints.feature, hints.plays, catalogue)


def _is_a_table(text: str) -> bool:
    """Several lines, or one with several hands' names in it."""
    return "\n" in text.strip() or names_several_hands(text)


def _is_file(source: str) -> bool:
    return os.path.exists(source) and not os.path.isdir(source)  # noqa: PTH110, PTH112 - these take any text.


def _load_named(source: str, hints: Hints) -> Paytable:
    hinted_deck = hints.deck
    is_id = source.casefold() in catalogue_ids()
    paytable = catalogue_paytable(source.casefold()) if is_id else _load_shorthand(source, hints)
    if hints.without:
        raise InputError(f"{paytable.id} has its own deck. For a short one, import it and add `without` to its file.")
    if hinted_deck not in (None, paytable.deck.plain):
        raise InputError(f"{paytable.id} is for {paytable.deck.describe()}, and the options say otherwise.")
    return paytable


def _load_shorthand(source: str, hints: Hints) -> Paytable:
    from .shorthand import read_shorthand

    with located(quoted(source)):
        if len(source) > MAX_NAME_LENGTH:
            raise InputError(f"shorthand has at most {MAX_NAME_LENGTH} characters. Put each hand on its own line.")
        if paytable := read_shorthand(source, hints):
            return paytable
        named = [f" Did you mean {paytable.id!r}?" for paytable in search(source)]
        advice = named[0] if len(named) == 1 else suggestion(source.casefold(), catalogue_ids())
        advice = advice or f" {command('list')} shows the ids."
        raise InputError(f"this is not a file, a catalogue id, or shorthand such as '9/6 job'.{advice}")


def _file_reader(path: str, default_id: str, hints: Hints) -> Reader:
    origin = "standard input" if path == STDIN else os.fsencode(path).decode(errors="replace")
    with located(origin):
        return partial(_read, read_bytes(path), origin, os.fsencode(default_id).decode(errors="replace"), hints)


def _read(content: bytes, origin: str, default_id: str, hints: Hints) -> list[Paytable]:
    from .formats import read_paytables

    with located(origin):
        paytables = read_paytables(content, origin, default_id, hints)
    return [with_hinted_feature(paytable, hints) for paytable in paytables]


def _paytable_files(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}.") from None
    for path in paths:
        name = path.name.casefold()
        if name.startswith((".", "~$", "readme")) or name.endswith(SWEEP_SUFFIX):
            continue
        if path.is_dir():
            yield from _paytable_files(path, visited)
        elif name.endswith(EXTENSIONS) and not (name == GAMES_FILE and b"[pays]" not in read_bytes(path)):
            yield path
