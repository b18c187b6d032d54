"""Counts samples by function, on a Dask cluster whose workers fetch debug files from debuginfod.

usage: symbolize_dask.py 'SAMPLES*' [SCHEDULER]

Each line of the files is a build ID and an address in that build, both in hexadecimal.
"""
import sys
from collections import Counter

import dask.bag
from distributed import Client

import strata


def count_functions(build_id: str, samples: list[list[str]]) -> Counter[str]:
    symbolizer = strata.Symbolizer()
    try:
        library = symbolizer.find_build(build_id)  # asks the servers in $DEBUGINFOD_URLS
    except strata.NotFoundError:
        return Counter({f"[build {build_id}]": len(samples)})
    answers = symbolizer.symbolize(library, [int(address, 16) for _, address in samples])
    return Counter(frames[0].function for frames in answers)


if __name__ == "__main__":
    with Client(*sys.argv[2:]):
        samples = dask.bag.read_text(sys.argv[1]).map(str.split).filter(None)
        # One task has all of a build's addresses, so its debug file is fetched and parsed once.
        counts = samples.groupby(lambda sample: sample[0]).starmap(count_functions).compute()
    for function, count in sum(counts, Counter[str]()).most_common():
        print(count, function)
