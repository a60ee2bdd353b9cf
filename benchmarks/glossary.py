"""How many occurrences of a glossary's terms come out as given.

    python benchmarks/glossary.py TSV GLOSSARY [--limit 60]

The glossary is a CSV file with a header and two columns: the term and its translation. `taf eval`
translates the first sentences of the test set that hold a term and have at most 40 words. Each
sentence with a miss is printed.
"""

import csv
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from common import TAF, add_options, command_line, given_flags, read_test_set

MOST_WORDS = 40


def key(text: str) -> str:
    """Case and hyphens do not matter."""
    return text.lower().replace("-", " ")


def read_terms(glossary: Path) -> dict[str, str]:
    _, *rows = csv.reader(glossary.read_text("utf-8-sig").splitlines())
    return {key(row[0].strip()): row[1].strip() for row in rows if row and row[1].strip()}


def expected(source: str, terms: dict[str, str]) -> Counter[str]:
    """How often each given translation is due. Whole words match, the longest term first."""
    choices = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    found = re.findall(rf"(?<!\w)(?:{choices})(?!\w)", key(source))
    return Counter(terms[term] for term in found)


def translate(rows: list[list[str]], glossary: Path, flags: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        test_set, out = Path(scratch) / "test.tsv", Path(scratch) / "out"
        test_set.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
        command = [TAF, "eval", f"{test_set}", f"--out={out}", f"--glossary={glossary}", *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        lines = (out / "instances.log").read_text("utf-8").splitlines()
    return [json.loads(line)["prediction"] for line in lines]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("test_set", type=Path)
    parser.add_argument("glossary", type=Path)
    parser.add_argument("--limit", type=int, default=60)
    add_options(parser)
    arguments = parser.parse_args()

    terms = read_terms(arguments.glossary)
    short = [row for row in read_test_set(arguments.test_set) if len(row[1].split()) <= MOST_WORDS]
    rows = [row for row in short if expected(row[1], terms)][: arguments.limit]
    if not rows:
        raise SystemExit("No sentence holds a term.")
    translations = translate(rows, arguments.glossary, given_flags(arguments))

    kept = total = 0
    for (_, source, _), translation in zip(rows, translations, strict=True):
        for given, due in expected(source, terms).items():
            found = min(translation.count(given), due)
            kept += found
            total += due
            if found < due:
                print(f"Missing {given!r}: {source} → {translation}")
    print(f"{kept} of {total} occurrences came out as given, in {len(rows)} sentences.")


if __name__ == "__main__":
    main()
