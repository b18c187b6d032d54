"""The example on Dask, whose workers have only build IDs and a debuginfod server."""
import http.client
import os
import re
import socket
import subprocess
import sys
import time
import unittest
from pathlib import Path

from distributed import LocalCluster

from support import PROJECT, nest, run, symbol_address

HOST = "127.0.0.1"


def serves(port, build_id):
    connection = http.client.HTTPConnection(HOST, port)
    try:
        connection.request("GET", f"/buildid/{build_id}/debuginfo")
        return connection.getresponse().status == 200
    except ConnectionError:
        return False
    finally:
        connection.close()


class ClusterTest(unittest.TestCase):
    def serve(self, folder, build_ids):
        with socket.create_server((HOST, 0)) as probe:
            port = probe.getsockname()[1]
        server = subprocess.Popen(["debuginfod", "-p", str(port), "-d", ":memory:", "-F", folder],
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        while not all(serves(port, build_id) for build_id in build_ids):
            self.assertIsNone(server.poll())
            time.sleep(0.05)
        os.environ.update(DEBUGINFOD_URLS=f"http://{HOST}:{port}", no_proxy=HOST,
                          DEBUGINFOD_CACHE_PATH=os.path.abspath("downloads"))

    def test_samples_are_counted_by_function(self):
        os.mkdir("served")
        build_ids = []
        for name, flags in [("plain", ""), ("guarded", "-O1 -fcf-protection")]:
            library, mark = nest(name, flags)
            build_ids.append(re.search(r"Build ID: (\w+)", run(f"readelf -n {name}"))[1])
            addresses = [mark] * 3 + [symbol_address(library, "before")]
            Path(f"{name}.samples").write_text(
                "".join(f"{build_ids[-1]} {address:x}\n" for address in addresses))
            run(f"objcopy --only-keep-debug {name} served/{name}.debug && rm {name}")
        Path("stray.samples").write_text(f"{build_ids[0]} {nest('plain', '')[1]:#x}\n\nabcd 10\n")
        self.serve("served", build_ids)
        with LocalCluster(n_workers=2, threads_per_worker=1, host=HOST,
                          dashboard_address=f"{HOST}:0", local_directory="workers") as cluster:
            counts = run(f"{sys.executable} {PROJECT}/examples/symbolize_dask.py "
                         f"'{os.getcwd()}/*.samples' {cluster.scheduler_address}")
        self.assertEqual(counts, "7 core\n2 before\n1 [build abcd]\n")
