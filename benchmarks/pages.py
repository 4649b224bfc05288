"""Times the reader for PDFs and scans, and scores it on made-up invoices. Run as `python -m benchmarks.pages`."""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median, quantiles

from tests.readers.pages.typeset import OWN, faults, layouts, make, photograph, saved
from voran.readers.pages import limit_threads, read_pages


def timed(data):
    start = time.perf_counter()
    invoice = read_pages(data, OWN)
    return time.perf_counter() - start, invoice


def report(name, cases, files):
    timed(files[0])  # loads the libraries
    seconds, invoices = zip(*map(timed, files), strict=True)
    right = [not faults(invoice, case.expected) for invoice, case in zip(invoices, cases, strict=True)]
    certain = [is_right for is_right, invoice in zip(right, invoices, strict=True) if not invoice.doubts]
    print(
        f"{len(files)} {name}: median {1000 * median(seconds):.1f} ms, "
        f"95th percentile {1000 * quantiles(seconds, n=20)[-1]:.1f} ms; "
        f"{sum(right)} right, {sum(certain)} of them certain, {certain.count(False)} certain and wrong"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100, help="the first of ten seeds for each layout")
    seed = parser.parse_args().seed
    cases = [make(layout, seed + step) for layout in layouts() for step in range(10)]
    report("text PDFs", cases, [case.pdf for case in cases])

    one_page = [make(layout, seed) for layout, (_, body) in layouts().items() if "\n---\n" not in body]
    photos = [saved(photograph(case.pdf, case.layout), quality=60) for case in one_page]
    report("photos", one_page, photos)

    cores, start = os.cpu_count(), time.perf_counter()
    with ProcessPoolExecutor(cores, get_context("spawn"), limit_threads, (1,)) as pool:
        list(pool.map(timed, photos))
    print(f"the photos in {cores} processes, with start-up: {(time.perf_counter() - start) / len(photos):.2f} s each")


if __name__ == "__main__":
    main()
