"""Hypothesis strategies that spoil a good file."""

import json

from hypothesis import strategies as some

_ODD = [None, True, 0, -1, 2, 10**30, 1e308, float("nan"), "", "x", "\x00", [], [[]], [1, 2], {}, {"x": 1}]


@some.composite
def damaged_bytes(draw, content):
    """A stretch overwritten, removed or inserted, or the end cut off."""
    start = draw(some.integers(0, len(content) - 1))
    patch = draw(some.binary(max_size=4))
    end = draw(some.sampled_from([start, start + len(patch), start + 50, len(content)]))
    return content[:start] + patch + content[end:]


@some.composite
def damaged_json(draw, document):
    """One value, at any depth, replaced or removed."""
    document = json.loads(json.dumps(document))
    places = list(_places(document))
    parent, key = places[draw(some.integers(0, len(places) - 1))]
    if draw(some.integers(0, 4)):
        parent[key] = draw(some.sampled_from(_ODD))
    else:
        del parent[key]
    return document


def _places(node):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])
