"""Delete your own runs and studies in the generations folder, after asking."""

import argparse
import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from snowball.errors import FileError
from snowball.evolution.studies.plan import PLAN_FILE
from snowball.players.runs.folder import DEFAULT_PARENT, Folder
from snowball.support.files.formats import RUN, STUDY
from snowball.support.files.outputs import sole_writer
from snowball.support.files.text import cannot

PUBLISHED = DEFAULT_PARENT / "published"


def is_link(path: Path) -> bool:
    """Unlike `is_symlink`, this also sees a Windows junction."""
    return Path(os.path.realpath(path)) != Path(os.path.realpath(path.parent), path.name)


def is_run_or_study(folder: Path) -> bool:
    for kind, file in ((RUN, Folder(folder).about), (STUDY, folder / PLAN_FILE)):
        with contextlib.suppress(FileError):
            kind.read_json(file)
            return True
    return False


def own_folders(folder: Path) -> Iterator[Path]:
    real, published = (Path(os.path.realpath(path)) for path in (folder, PUBLISHED))
    if not folder.is_dir() or is_link(folder) or real == published:
        return
    if is_run_or_study(folder) and folder != DEFAULT_PARENT and not published.is_relative_to(real):
        yield folder
    else:
        for child in sorted(folder.iterdir()):
            yield from own_folders(child)


def refuse_if_busy(folder: Path) -> None:
    """One run of a study can be resumed by itself, so every lock inside counts."""
    for place, _, files in os.walk(folder):
        if Folder(folder).lock.name in files:
            with sole_writer(Path(place)):
                pass


def delete(folder: Path) -> None:
    refuse_if_busy(folder)
    # The lock keeps a writer from resuming meanwhile. Windows cannot delete it while it is held.
    with sole_writer(folder):
        for child in set(folder.iterdir()) - {Folder(folder).lock}:
            if child.is_dir() and not is_link(child):
                shutil.rmtree(child)
            else:
                child.unlink()
    shutil.rmtree(folder)


def agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except (EOFError, KeyboardInterrupt, UnicodeError):
        print()
        return False


def main() -> None:
    if is_link(DEFAULT_PARENT):
        sys.exit(f"{DEFAULT_PARENT} is a link, and nothing is deleted through a link")
    idle = []
    for folder in own_folders(DEFAULT_PARENT):
        try:
            refuse_if_busy(folder)
            idle.append(folder)
        except FileError as error:
            print(f"Keeping {folder}: {error}")
    if not idle:
        print(f"There is no run or study of yours to delete in {DEFAULT_PARENT}")
        return
    print(*idle, sep="\n")
    if not agrees(f"Delete {'this folder' if len(idle) == 1 else f'these {len(idle)} folders'} for good?"):
        print("Nothing was deleted")
        return
    for folder in idle:
        try:
            delete(folder)
            print(f"Deleted {folder}")
        except FileError as error:
            print(f"Keeping {folder}: {error}")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    try:
        main()
    except OSError as error:
        sys.exit(f"remove_all_generations: {cannot('clear', error.filename or DEFAULT_PARENT, error)}")
