"""How the time for each word grows with the sentence, with the run, and with a second language.

    python benchmarks/word_time.py long-sentence TSV [--words 100]
    python benchmarks/word_time.py long-run TSV [--words 8891]
    python benchmarks/word_time.py targets TSV --to de,fr [--words 265]

It reads the first words of a test set's sources, one at a time, as one talk. `long-sentence` strips
their punctuation and reads them as one sentence. Words are what stands between spaces.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads, as the command does

import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

from common import add_options, command_line, given_options, read_test_set

from taf_engine.engine import Engine
from taf_engine.models.loader import Loader
from taf_engine.options import Options

type Sentences = list[list[str]]


def first_words(test_set: Path, count: int) -> Sentences:
    sentences = []
    for _, source, _ in read_test_set(test_set):
        words = source.split()[:count]
        if words:
            sentences.append(words)
        count -= len(words)
    return sentences


def times_ms(sentences: Sentences, options: Options) -> list[float]:
    engine = Engine(options, Loader().load(options), lambda _: None)
    engine.extend(sentences[0][:1])  # a model's first pass is slower than any other
    engine.finish()
    engine.forget()
    times = []
    for words in sentences:
        for count, word in enumerate(words, start=1):
            read = engine.finish if count == len(words) else engine.extend
            started = time.perf_counter()
            read([word])
            times.append(1000 * (time.perf_counter() - started))
    return times


def long_sentence(sentences: Sentences, options: Options) -> None:
    words = [word.strip(".?!") or word for sentence in sentences for word in sentence]
    times = times_ms([words], options)
    count = min(20, len(times) // 2)
    print(f"Mean of the first {count} words of {len(times)}: {fmean(times[:count]):.0f} ms")
    print(f"Mean of the last {count}: {fmean(times[-count:]):.0f} ms")


def long_run(sentences: Sentences, options: Options) -> None:
    times = times_ms(sentences, options)
    count = min(1000, len(times) // 2)
    first, last = median(times[:count]), median(times[-count:])
    print(f"Median of the first {count} words of {len(times)}: {first:.0f} ms")
    print(f"Median of the last {count}: {last:.0f} ms, or {last / first:.2f} times as long")


def targets(sentences: Sentences, options: Options) -> None:
    first, _, others = options.target.partition(",")
    if not others:
        raise SystemExit("Name several languages, as in --to de,fr.")
    one = fmean(times_ms(sentences, replace(options, target=first)))
    several = fmean(times_ms(sentences, options))
    print(f"--to {first}: {one:.0f} ms")
    print(f"--to {options.target}: {several:.0f} ms, or {several / one:.2f} times as long")


MEASURES = {
    "long-sentence": (long_sentence, 100),
    "long-run": (long_run, 8891),
    "targets": (targets, 265),
}
"""Each with the number of words that it reads by default."""


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("test_set", type=Path)
    parser.add_argument("--words", type=int)
    add_options(parser)
    arguments = parser.parse_args()
    measure, words = MEASURES[arguments.measure]
    sentences = first_words(arguments.test_set, arguments.words or words)
    measure(sentences, Options(**given_options(arguments)))


if __name__ == "__main__":
    main()
