"""Each section of a report, as blocks made from its `Evidence`."""
