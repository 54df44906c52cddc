"""The one place where users' text is made safe for Streamlit, which reads Markdown in most labels."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>~$&|#]|:(?=\S)|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
# Streamlit turns these into links, icons and arrows even when escaped; a zero-width space breaks them up.
_REWRITTEN = re.compile(r":(?=\S)|@|www(?=\.)|[-<>~](?=[-=>])", re.IGNORECASE)


def md(text: object) -> str:
    """Text that Markdown shows as typed, on one line. Use it wherever users' text may appear."""
    broken_up = _REWRITTEN.sub("\\g<0>\u200b", " ".join(str(text).split()))
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", broken_up))
