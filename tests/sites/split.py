#!/usr/bin/env python3
"""Moves a folder of new cases into tuned/ and held-out/, half of each kind to each, by a seeded shuffle."""

import argparse
import random
import shutil
import sys
from pathlib import Path

sys.dont_write_bytecode = True

import cases  # noqa: E402

HERE = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", metavar="SEED", type=int)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    args = parser.parse_args()
    new = {file: cases.load(file) for file in cases.find([args.folder])}
    if taken := {file.name for file in new} & {file.name for file in HERE.glob("*/*/*.py")}:
        parser.error(f"already in the set: {', '.join(sorted(taken))}")
    for kind, is_redesign in (("redesigns", True), ("breakages", False)):
        files = sorted(file for file, case in new.items() if case.is_redesign == is_redesign)
        random.Random(args.seed).shuffle(files)
        for half, share in (("tuned", files[0::2]), ("held-out", files[1::2])):
            folder = HERE / half / kind
            folder.mkdir(parents=True, exist_ok=True)
            for file in share:
                shutil.move(file, folder / file.name)
            print(f"{half}/{kind}: {len(share)} added")


if __name__ == "__main__":
    main()
