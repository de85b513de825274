import time

import pytest

from yeonri.model.threads import cpu_quotas, in_order


@pytest.mark.parametrize(
    "groups, files, quotas",
    [
        ("0::/", {"cpu.max": "150000 100000"}, [1.5]),
        ("0::/pod/box", {"pod/box/cpu.max": "max 100000", "pod/cpu.max": "200000 100000"}, [2]),
        (
            "3:cpu,cpuacct:/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            [0.5],
        ),
        ("3:cpu:/\n2:cpuset:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_quotas(tmp_path, groups, files, quotas):
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{n}": t for n, t in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(cpu_quotas(tmp_path)) == quotas


@pytest.mark.parametrize("threads, read_apart", [(1, False), (3, False), (3, True)])
def test_results_come_in_order_and_before_the_inputs_error(threads, read_apart):
    def items():
        yield from range(20)
        raise OSError("cut short")

    results = []
    with pytest.raises(OSError, match="cut short"):
        results.extend(in_order(lambda n: time.sleep(n % 3 / 500) or n, items(), threads, read_apart=read_apart))
    assert results == list(range(20))
