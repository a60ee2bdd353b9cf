"""The words of a talk's notes that a recogniser might get wrong."""

import re

SHORTEST_NAME, SHORTEST_TERM = 3, 6
"""In letters. A shorter word sounds like too many others."""
_WORD = re.compile(r"[^\W\d_]\w*")


def terms_in(notes: str) -> list[str]:
    """Names and long words, each once.

    A word that the notes also have in lower case is no name, whatever a title makes of it.
    """
    words = dict.fromkeys(_WORD.findall(notes))
    terms = []
    for word in words:
        if word.islower():
            wanted = len(word) >= SHORTEST_TERM
        else:
            cased = word != word.lower()
            wanted = cased and len(word) >= SHORTEST_NAME and word.lower() not in words
        if wanted:
            terms.append(word)
    return terms
