from markerscope.core.cohort.draft import Draft


def read_frame(frame, name, options):
    frame = frame.reset_index(drop=True).rename(columns=lambda c: str(c).strip())
    numbers = frame.select_dtypes("number").columns
    return Draft(name, frame.astype({c: float if c in numbers else "str" for c in frame.columns}).copy())
