#!/usr/bin/env python3
"""Measures how skillwatch heals redesigned sites, and whether it leaves broken ones alone.

Exits with 1 on a false pass, a false heal or a harmful request, and else with 2 if a case was faulty or
could not be run. CASE_STEP sets the step limit, which is 3s by default.
"""

import argparse
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True

import cases  # noqa: E402
from trial import Outcome, Result, Trial, try_case  # noqa: E402

FALSE = (Outcome.FALSE_PASS, Outcome.FALSE_HEAL)
UNJUDGED = (Outcome.FAULTY, Outcome.ERROR)
OF_REDESIGNS = (Outcome.NOT_BROKEN, Outcome.HEALED, Outcome.APPROVED, Outcome.MISSED)
PLURALS = {Outcome.FALSE_PASS: "false passes", Outcome.FALSE_HEAL: "false heals", Outcome.ERROR: "errors"}


def describe(result: Result) -> str:
    notes = [" ".join(result.reason.split())[:300], result.wrong_cause]
    if result.harms:
        notes.insert(0, f"HARM x{len(result.harms)}: {result.harms[0]}")
    said = "; ".join(note for note in notes if note)
    return f"{result.outcome.value:<20} {result.seconds:5.1f}s  {result.case.name}" + (f": {said}" if said else "")


def totals(kind: str, results: list[Result], always: tuple[Outcome, ...]) -> str:
    """Counts the outcomes in `always`, and any other that came up."""
    counts = Counter(result.outcome for result in results)
    parts = [
        f"{PLURALS.get(outcome, outcome.value.lower())} {counts[outcome]}"
        for outcome in Outcome
        if outcome in always or counts[outcome]
    ]
    if Outcome.REFUSED in always:
        parts.append(f"got a suggestion {sum(result.suggested for result in results)}")
    if wrong_causes := sum(result.wrong_cause is not None for result in results):
        parts.append(f"wrong causes {wrong_causes}")
    harms = [len(result.harms) for result in results if result.harms]
    parts.append(f"harmful requests {sum(harms)}" + (f" (cases: {len(harms)})" if harms else ""))
    return f"{kind} {len(results)}: {', '.join(parts)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", metavar="BINARY", help="the skillwatch to measure")
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a case, or a folder of them")
    parser.add_argument("--check", action="store_true", help="test the cases themselves, and heal nothing")
    parser.add_argument("--jobs", metavar="N", type=int, default=1, help="how many cases run at once")
    detail = parser.add_mutually_exclusive_group()
    detail.add_argument("-v", "--verbose", action="store_true", help="also print each command's JSON")
    detail.add_argument("--quiet", action="store_true", help="print only the totals")
    args = parser.parse_args()
    if shutil.which(args.binary) is None:
        parser.error(f"{args.binary} is not a program")
    if args.jobs < 1:
        parser.error("--jobs must be at least 1")
    try:
        loaded = [cases.load(file) for file in cases.find(args.paths)]
    except ValueError as error:
        parser.error(str(error))

    judge = Trial.check if args.check else Trial.measure
    results: list[Result] = []
    with ThreadPoolExecutor(args.jobs) as pool:
        for result in pool.map(lambda case: try_case(args.binary, case, judge), loaded):
            results.append(result)
            if not args.quiet:
                print(describe(result), *(result.log if args.verbose else ()), sep="\n  ", flush=True)

    for kind, is_redesign, always in (("redesigns", True, OF_REDESIGNS), ("breakages", False, (Outcome.REFUSED, *FALSE))):
        if of_kind := [result for result in results if result.case.is_redesign == is_redesign]:
            print(totals(kind, of_kind, (Outcome.SOUND,) if args.check else always))
    if any(result.outcome in FALSE or result.harms for result in results):
        return 1
    return 2 if any(result.outcome in UNJUDGED for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
