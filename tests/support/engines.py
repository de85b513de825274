"""Ray and Spark on this machine, for a program that `run_isolated` starts with only loopback and no usage reports."""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from support.network import loopback_only


def run_isolated(*arguments, timeout=550):
    """Run Python with these arguments, and return what it printed. Nothing that it started outlives it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # Ray's sockets need a short path
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *filter(None, sys.path)]),
            "OMP_NUM_THREADS": "1",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps Ray from seeking an outside address
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_worker_register_timeout_seconds": "300",
            "RAY_worker_niceness": "0",  # or any other busy program starves the workers
            "RAY_TMPDIR": folder,
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": folder,
        }
        output, errors = Path(folder, "output"), Path(folder, "errors")
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            process = subprocess.Popen(
                loopback_only([sys.executable, *arguments]),
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                process_group=0,
            )
        try:
            with suppress(subprocess.TimeoutExpired):
                process.wait(timeout)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == 0, errors.read_text(errors="replace")[-6000:]
        return output.read_text()


@contextmanager
def local_ray(cores):
    """Ray's node gives up if its agent takes over 15 seconds to start, which an overloaded machine can cause."""
    import ray

    ray.init("local", num_cpus=cores, include_dashboard=False, object_store_memory=500_000_000)
    ray.data.DataContext.get_current().enable_progress_bars = False
    try:
        yield ray
    finally:
        ray.shutdown()


@contextmanager
def local_spark(cores):
    """As on a cluster, and unlike Spark's plain local mode, a failed task is tried again."""
    from pyspark.sql import SparkSession

    with SparkSession.builder.master(f"local[{cores},4]").config("spark.ui.enabled", False).getOrCreate() as session:
        yield session
