"""Writes the home folder to stdout as a tar archive, with Firefox's logins, and then "done"."""

import contextlib
import fnmatch
import json
import os
import shutil
import sqlite3
import sys
import tarfile
import tempfile
import time

MAX_BYTES, MAX_FILES = map(int, sys.argv[1:])
COOKIES = "cookies.sqlite"
RECOVERY = "sessionstore-backups/recovery.jsonlz4"
# Locks, caches and open tabs. The cookies' log is folded into their database.
NOT_FROM_FIREFOX = [
    "lock", ".parentlock", "*-shm", COOKIES + "-wal", "cache2", "startupCache", "shader-cache",
    "sessionstore*", "sessionCheckpoints.json", "crashes", "minidumps", "datareporting",
]
# Firefox writes a page's storage 5 s after a change, and its session at most every 15 s.
STORAGE_DELAY, SESSION_INTERVAL = 6, 16
YEAR = 365 * 24 * 3600
# From this version of the cookie database, an expiry is in milliseconds.
MILLISECOND_SCHEMA = 16


def listing():
    for folder, folders, files in os.walk("."):
        patterns = [".upload-*"]
        if folder == ".":
            patterns.append(".cache")
        if COOKIES in files:
            patterns += NOT_FROM_FIREFOX
        for names in folders, files:
            names[:] = [n for n in names if not any(fnmatch.fnmatchcase(n, p) for p in patterns)]
            yield from (os.path.join(folder, name) for name in names)


def checked_listing():
    paths, size = [], 0
    for path in listing():
        with contextlib.suppress(FileNotFoundError):
            size += os.lstat(path).st_size
            paths.append(path)
        if size > MAX_BYTES or len(paths) > MAX_FILES:
            sys.exit("too large")
    return paths


def wait_for_firefox(folders):
    now = time.time()
    until = now
    for folder in folders:
        if os.path.islink(os.path.join(folder, "lock")):
            recovery = os.path.join(folder, RECOVERY)
            written = min(now, os.path.getmtime(recovery)) if os.path.exists(recovery) else now
            until = max(until, now + STORAGE_DELAY, written + SESSION_INTERVAL)
    time.sleep(until - now)


def decompress(data):
    """Mozilla's header of 12 bytes, and then one LZ4 block."""
    out, at = bytearray(), 12

    def length(count):
        nonlocal at
        more = count == 15
        while more:
            count, more, at = count + data[at], data[at] == 255, at + 1
        return count

    while True:
        token, at = data[at], at + 1
        count = length(token >> 4)
        out += data[at:at + count]
        at += count
        if at >= len(data):
            return out
        start, at = len(out) - int.from_bytes(data[at:at + 2], "little"), at + 2
        for index in range(start, start + length(token & 15) + 4):
            out.append(out[index])


def session_cookies(folder):
    """Those with no expiry, which many logins are. Firefox keeps them out of its database."""
    try:
        with open(os.path.join(folder, RECOVERY), "rb") as file:
            return json.loads(decompress(file.read())).get("cookies", [])
    except FileNotFoundError:
        return []


def origin_suffix(attributes):
    pairs = [(name, attributes.get(name)) for name in ("userContextId", "firstPartyDomain", "partitionKey")]
    escapes = str.maketrans({"(": "%28", ")": "%29", ",": "%2C"})
    suffix = "&".join(f"{name}={str(value).translate(escapes)}" for name, value in pairs if value)
    return suffix and "^" + suffix


def cookie_database(folder, scratch):
    """A copy, since Firefox holds its own locked."""
    copy = os.path.join(tempfile.mkdtemp(dir=scratch), COOKIES)
    for ending in "", "-wal":
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(os.path.join(folder, COOKIES + ending), copy + ending)
    now = int(time.time())
    with contextlib.closing(sqlite3.connect(copy)) as database, database:
        (schema,) = database.execute("PRAGMA user_version").fetchone()
        expiry = (now + YEAR) * (1000 if schema >= MILLISECOND_SCHEMA else 1)
        for cookie in session_cookies(folder):
            row = {
                "originAttributes": origin_suffix(cookie.get("originAttributes", {})),
                "name": cookie.get("name", ""),
                "value": cookie.get("value", ""),
                "host": cookie["host"],
                "path": cookie.get("path", "/"),
                "expiry": expiry,
                "lastAccessed": now * 10**6,
                "creationTime": now * 10**6,
                "isSecure": cookie.get("secure", False),
                "isHttpOnly": cookie.get("httponly", False),
                "sameSite": cookie.get("sameSite", 0),
                "schemeMap": cookie.get("schemeMap", 0),
            }
            columns, values = ", ".join(row), ", ".join("?" * len(row))
            database.execute(f"INSERT OR REPLACE INTO moz_cookies ({columns}) VALUES ({values})", [*row.values()])
    return copy


def add(archive, path, source):
    entry = archive.gettarinfo(path)
    if entry is None or entry.isdev():
        return
    if not entry.isreg():
        archive.addfile(entry)
        return
    # Through a copy, because a program may change the file's length meanwhile.
    with open(source, "rb") as file, tempfile.SpooledTemporaryFile(2**24) as copy:
        shutil.copyfileobj(file, copy)
        entry.size = copy.tell()
        copy.seek(0)
        archive.addfile(entry, copy)


def main():
    os.chdir(os.path.expanduser("~"))
    folders = [os.path.dirname(path) for path in checked_listing() if os.path.basename(path) == COOKIES]
    wait_for_firefox(folders)
    with tempfile.TemporaryDirectory() as scratch:
        sources = {os.path.join(folder, COOKIES): cookie_database(folder, scratch) for folder in folders}
        with tarfile.open(fileobj=sys.stdout.buffer, mode="w|", bufsize=2**16) as archive:
            for path in checked_listing():
                with contextlib.suppress(FileNotFoundError):
                    add(archive, path, sources.get(path, path))
    sys.stdout.buffer.write(b"done\n")


try:
    main()
except (OSError, ValueError, sqlite3.Error) as error:
    sys.exit(f"The home folder could not be read: {error}. Close Firefox or fix that file, then save again.")
