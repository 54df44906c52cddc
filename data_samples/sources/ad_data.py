"""Rebuilds `ad_data.csv.gz` from Debian's r-cran-modeldata (MIT). Needs `dpkg-deb` and the `rdata` package.

apt-get download r-cran-modeldata
python data_samples/sources/ad_data.py r-cran-modeldata_1.1.0-1_all.deb
"""

import gzip
import lzma
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import rdata

_HEADER = 5
"""An entry of R's lazy-load database opens with its length and a letter for its compression."""


def read_ad_data(deb: Path) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["dpkg-deb", "--extract", deb, folder], check=True)
        data = Path(folder, "usr/lib/R/site-library/modeldata/data")
        start, length = rdata.read_rds(data / "Rdata.rdx")["variables"]["ad_data"]
        entry = (data / "Rdata.rdb").read_bytes()[start + _HEADER : start + length]
    content = lzma.decompress(entry, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}])
    return rdata.conversion.convert(rdata.parser.parse_data(content, extension=".rds"))


def main(deb: Path) -> None:
    table = read_ad_data(deb)
    table["sex"] = table.pop("male").map({0: "female", 1: "male"})
    first = ["Class", "age", "sex", "Genotype", "tau", "p_tau", "Ab_42"]
    text = table[[*first, *table.columns.drop(first)]].to_csv(index=False, lineterminator="\n")
    (Path(__file__).parents[1] / "ad_data.csv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
