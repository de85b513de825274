"""A network namespace of a test's own, in which there is loopback and nothing else."""

import functools
import os
import subprocess

from support.tools import missing, tool


@functools.cache
def _prefix():
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    prefix = [tool("unshare"), *as_root, "--net", "sh", "-c", '"$0" link set lo up && exec "$@"', tool("ip")]
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else None


def loopback_only(command):
    """`command` for `subprocess`, changed so that it and its children can reach only each other.

    It keeps its pid. Its 127.0.0.1 is not the test's, so servers and their clients must both start inside.
    """
    return [*(_prefix() or missing("support for network namespaces")), *map(str, command)]
