import pandas as pd

from markerscope.core.cohort.readers.files import opened
from markerscope.core.cohort.readers.frames import read_frame


def read_files(sources, options, progress):
    with opened(sources[0]) as file:
        frame = (
            pd.read_excel(file.stream, engine="calamine")
            if file.name.endswith("xlsx")
            else pd.read_csv(file.stream)
        )
        return [read_frame(frame, file.name.rsplit(".", 1)[0], options)]
