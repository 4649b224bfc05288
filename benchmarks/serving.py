"""What the benchmarks of the web app and the API share: a scratch data folder, the server, and the timing."""

import gc
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from threading import Thread
from urllib.parse import urlsplit

LIMIT_MS = 100


@contextmanager
def scratch_folder():
    """On SQLite, and away from the data of whoever runs it."""
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("VORAN_")]:
            del os.environ[name]
        os.environ |= {"VORAN_HOME": f"{folder}/data", "VORAN_GATEWAY_HOME": f"{folder}/gateway"}
        gc.set_threshold(200_000, 20, 20)  # as the command sets it
        from voran.core.database import open_database

        open_database(create=True, settings="voran.web.settings")
        yield


def cookies_of(visitor):
    return {"Cookie": "; ".join(f"{name}={each.value}" for name, each in visitor.client.cookies.items())}


@contextmanager
def served(headers):
    """Yields a function that asks for a path over HTTP, and returns the wall and CPU milliseconds."""
    from voran.web.server import listening

    with listening("127.0.0.1", 0) as (address, serve):
        Thread(target=serve, daemon=True).start()
        connection = HTTPConnection(urlsplit(address).netloc)

        def timed(path):
            wall, cpu = time.perf_counter(), time.process_time()
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            body = response.read()
            if response.status != 200:
                sys.exit(f"{path}: {response.status} {body[:200]}")
            return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)

        yield timed


def report(timed, paths, requests):
    """Each path comes with the values that fill its gap in turn. Returns the exit status."""
    print("p95 wall   p95 CPU  first CPU")
    slowest = 0
    for path, values in paths:
        times = [timed(path.format(values[each % len(values)])) for each in range(requests)]
        wall, cpu = (sorted(column)[(len(column) * 95 - 1) // 100] for column in zip(*times, strict=True))
        slowest = max(slowest, wall)
        print(f"{wall:5.0f} ms  {cpu:5.0f} ms   {times[0][1]:5.0f} ms  {path}", flush=True)
    print(f"The slowest takes {slowest:.0f} ms at the 95th percentile; the limit is {LIMIT_MS} ms.")
    return int(slowest >= LIMIT_MS)
