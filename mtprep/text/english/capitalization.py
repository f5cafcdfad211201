"""Restoring the capitals of English tokens that need no model."""

import re

import regex

from mtprep.text.english.quotes import REPORTING_CLAUSE, REPORTING_VERB

_LIST_MARKER = r"(?:[a-z]|[ivx]{2,4}|\d{1,3})\ \)"
_SENTENCE_START = regex.compile(
    rf"""(?mx)
    (?: ^ (?:[-•*#]\ )*+
      | \  (?: (?<!\betc\ ) \. | i\.
             | [?!] (?! \ \) | (?:\t["']|\ [”’])\ {REPORTING_CLAUSE} )
             # Direct speech, unless it resumes after: "Yes," he said,
             | [:,] (?=\ (?:["']\t|[“‘])) (?<=:|{REPORTING_VERB}\ ,)
               (?<!,\s["'”’]\ {REPORTING_CLAUSE}\ ,)
           ) (?!\t'\t) [ \t]
    )
    (?: (?:\(\ )?{_LIST_MARKER}\ | ["'“”‘’()\[\]][ \t] )*+
    \K (?!\S*?(?:://|@|\.\w\w)) \p{{Ll}} (?=[^\s\p{{Lu}}]*+(?!\S))  # Not an address, or "iPhone".
    """
)
# "may", "march" and "august" are omitted because they are also common words.
# The "i" of "i/o", of an identifier or of a list marker is not the pronoun.
_PROPER_NOUN = re.compile(
    r"""(?mx) (?<!\S) (?<![_/]\ ) (?:
        i (?! \ [/_] | (?:(?<=^i)|(?<=\(\ i))\ \) ) (?:\.|['’](?:m|d|ll|ve))?
      | (?:mon|tues|wednes|thurs|fri|satur|sun)days?
      | january|february|april|june|july|september|october|november|december
      | (?:mrs?|dr|prof)\.
    ) (?!\S|\ _)
    """
)


def restore_capitals(text: str) -> str:
    """Capitalise sentences, the pronoun I, weekdays, months and titles.

    Each line of `text` is a result of `mark_quote_attachments`.
    """
    text = _SENTENCE_START.sub(lambda letter: letter[0].title(), text)
    return _PROPER_NOUN.sub(lambda word: word[0].capitalize(), text)
