"""Finds and loads cases. README.md has their format."""

import runpy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Request:
    """What a case's `page` and `socket` are given."""

    method: str
    path: str
    query: dict[str, str]
    form: dict[str, str]
    body: bytes
    headers: Message
    new: bool
    state: dict[str, Any]
    other: str
    harm: Callable[[str], None]


@dataclass(frozen=True)
class Case:
    """A site in two versions, a skill for the old one, and the right result on the new one."""

    name: str
    is_redesign: bool
    contract: str
    steps: str
    reference: str | None
    outputs: dict[str, Any]
    causes: list[str]
    monitor: dict[str, Any]
    page: Callable[[Request], Any]
    socket: Callable[[Request, str], Any] | None


def load(file: Path) -> Case:
    names = runpy.run_path(str(file))
    if missing := [name for name in ("EXPECT", "CONTRACT", "STEPS", "page") if name not in names]:
        raise ValueError(f"{file} lacks {', '.join(missing)}")
    if names["EXPECT"] not in ("healed", "unhealed"):
        raise ValueError(f"{file}: EXPECT must be healed or unhealed")
    return Case(
        name=file.stem,
        is_redesign=names["EXPECT"] == "healed",
        contract=names["CONTRACT"],
        steps=names["STEPS"],
        reference=names.get("REFERENCE"),
        outputs=names.get("OUTPUTS", {}),
        causes=list(names.get("CAUSES", [])),
        monitor=names.get("MONITOR", {}),
        page=names["page"],
        socket=names.get("socket"),
    )


def find(paths: Iterable[Path]) -> list[Path]:
    """Gives the named files and those at any depth in the named folders, without the tools beside this one."""
    tools = Path(__file__).resolve().parent
    files: list[Path] = []
    for path in paths:
        found = [path] if path.is_file() else sorted(path.rglob("*.py"))
        found = [file.resolve() for file in found if file.resolve().parent != tools]
        if not found:
            raise ValueError(f"no case at {path}")
        files += found
    return list(dict.fromkeys(files))
