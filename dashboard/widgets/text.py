"""The one place where users' text is made safe for Streamlit, which reads Markdown in most labels."""

import re

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit turns these into links, icons and arrows even when escaped; a word joiner breaks them up unseen.
_REWRITTEN = re.compile(r"(:(?=\S)|@|(?<=www)(?=\.)|[-<>](?=[-=>]))", re.IGNORECASE)


def md(text: object) -> str:
    """Text that Markdown shows as typed. Use it wherever users' text may appear."""
    joined = _REWRITTEN.sub("\\1\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\1", joined)
