"""Text files and folders, with the rights of the sandbox's user."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from calls import Cancellation, Refusal

MAX_BYTES = 4 * 1024 * 1024
MAX_ENTRIES = 2000


@contextmanager
def opened(path: str) -> Iterator[Path]:
    try:
        target = Path(path)
        # A pipe or a device could block for ever.
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise Refusal(f"{path} is not a regular file. Use bash for it.")
        yield target
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}. Check the path and its permissions.") from error
    except UnicodeError as error:
        raise Refusal(f"The content of {path} is not UTF-8 text. Use bash for it.") from error


def entries(folder: Path, depth: int) -> Iterator[str]:
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        with suppress(PermissionError):
            yield f"{entry}/" if entry.is_dir() else str(entry)
            if depth > 1 and entry.is_dir():
                yield from entries(entry, depth - 1)


def read(_: Cancellation, path: str) -> dict:
    with opened(path) as target:
        if target.is_dir():
            return {"kind": "folder", "entries": list(islice(entries(target, depth=2), MAX_ENTRIES))}
        with target.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise Refusal(f"{path} is larger than {MAX_BYTES // 2**20} MB. Use bash, with grep or sed.")
        return {"kind": "file", "text": content.decode()}


def write(_: Cancellation, path: str, text: str) -> None:
    with opened(path) as target:
        content = text.encode()
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
