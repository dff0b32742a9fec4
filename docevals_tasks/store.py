"""Hashes, sealed records that show any damage, and the memo of parsed files."""

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any

from xxhash import xxh3_128, xxh3_128_hexdigest

from docevals_tasks.errors import SourceError
from docevals_tasks.files import read_bytes, write_atomic

_MAX_RECORD_BYTES = 500_000_000  # the memo grows with the site


def digest(*parts: str | bytes) -> str:
    hasher = xxh3_128()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode("utf-8", "surrogatepass")
        hasher.update(b"%d:" % len(data))
        hasher.update(data)
    return hasher.hexdigest()


def sha256(text: str) -> str:
    """The hash in the files that users commit, whose formats are fixed."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def file_digest(path: str) -> str:
    hasher = xxh3_128()
    with open(path, "rb") as stream:
        while block := stream.read(1 << 18):
            hasher.update(block)
    return hasher.hexdigest()


def _sealed(value: object) -> bytes:
    """A line of JSON and a line with its hash, so that any damage shows."""
    line = json.dumps(value, separators=(",", ":")).encode()
    return b"%s\n%s\n" % (line, xxh3_128_hexdigest(line).encode())


def _unsealed(data: bytes) -> Any:
    line, _, seal = data.partition(b"\n")
    return json.loads(line) if xxh3_128_hexdigest(line).encode() == seal.strip() else None


def write_record(path: str, value: object) -> None:
    write_atomic(path, _sealed(value))


def read_record(path: str) -> Any:
    """None when the file is missing or garbled."""
    try:
        return _unsealed(read_bytes(path, _MAX_RECORD_BYTES))
    except (OSError, SourceError):
        return None


def read_folder(
    folder: str, wanted: Collection[str], build: Callable[[Any], Any]
) -> dict[str, Any]:
    """`build(record)` for each wanted name that is there and whole. Hard links are read once."""
    by_inode: dict[int, list[str]] = {}
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name in wanted:
                by_inode.setdefault(entry.inode(), []).append(entry.name)
    found = {}
    for inode, names in by_inode.items():
        linked = len(names) == 1 or _are_links(f"{folder}/{names[0]}", inode, len(names))
        for group in [names] if linked else [[name] for name in names]:
            if (record := read_record(f"{folder}/{group[0]}")) is not None:
                found.update(dict.fromkeys(group, build(record)))
    return found


def _are_links(path: str, inode: int, count: int) -> bool:
    """Some file systems list made-up inode numbers."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    return status.st_ino == inode and status.st_nlink >= count


def write_shared(path: str, value: Hashable, scratch: str) -> None:
    """As `write_record`, but equal records become hard links, which cost little time and no disk.

    The folder `scratch` holds the originals, and is the caller's to remove. They can't be other
    targets, which another run may replace.
    """
    data, name = _named(value)
    original = f"{scratch}{os.sep}{name}"
    if _link(original, path):
        return
    _remove(path)  # a link can't replace an earlier result
    if not _link(original, path):
        write_atomic(original, data)  # the first of its kind, or the last has too many links
        if not _link(original, path):
            write_atomic(path, data)


@functools.lru_cache(maxsize=64)
def _named(value: Hashable) -> tuple[bytes, str]:
    return (data := _sealed(value)), digest(data)


def _link(original: str, path: str) -> bool:
    try:
        os.link(original, path)
    except OSError:
        return False
    return True


def prune(root: str, live: Mapping[str, set[str]], spare: int) -> None:
    """Keep the `live` names of each folder, and at most `spare` others, the newest."""
    folders = {name: set(_names(f"{root}/{name}")) - live.get(name, set()) for name in _names(root)}
    if sum(map(len, folders.values())) <= spare:
        return
    others = [f"{root}/{folder}/{name}" for folder, names in folders.items() for name in names]
    others.sort(key=_modified, reverse=True)
    for path in others[spare * 3 // 4 :]:  # a margin, so that the next run needn't do this again
        _remove(path)
    for folder in set(folders).difference(live):
        with contextlib.suppress(OSError):
            os.rmdir(f"{root}/{folder}")


def _names(folder: str) -> list[str]:
    try:
        return [] if os.path.islink(folder) else os.listdir(folder)
    except OSError:
        return []


def _modified(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)


class Memo:
    """Values that depend on their key alone, kept between runs in one file."""

    def __init__(self, path: str, version: str) -> None:
        self._path = path
        self._version = version
        record = read_record(path)
        self._known: dict[str, Any] = record[1] if record and record[0] == version else {}
        self._used: dict[str, Any] = {}
        self._grew = False

    def get(self, key: str, compute: Callable[..., Any], *arguments: object) -> Any:
        """`compute` returns JSON's types, never None. A tuple may come back as a list."""
        if (value := self._known.get(key)) is None:
            value = self._known[key] = compute(*arguments)
            self._grew = True
        self._used[key] = value
        return value

    def save(self, *, drop_unused: bool) -> None:
        if self._grew:
            self._grew = False
            with contextlib.suppress(OSError):  # without it the next run is only slower
                write_record(
                    self._path, (self._version, self._used if drop_unused else self._known)
                )
