import asyncio
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yeonri.gateway import intake
from yeonri.gateway.admission import Admission, Budget


def test_work_is_counted_and_not_requests():
    admission = Admission("quick", 100)
    assert all(admission.admit(1) for _ in range(60))
    assert not admission.admit(41)
    assert admission.admit(40)


def test_one_long_call_runs_at_a_time_beside_the_short_ones():
    admission = Admission("quick", 100)
    assert admission.admit(1) and admission.admit(5000) and admission.admit(50)
    assert not admission.admit(51)
    admission.release(5000, streamed=False)
    assert admission.admit(51)


@given(st.lists(st.integers(1, 10**7), max_size=10), st.integers(1, 10**7))
def test_streams_and_calls_of_any_size_cannot_shut_each_other_out(others, work):
    async def scenario():
        full_of_streams, full_of_calls = Admission("quick", 320_000), Admission("quick", 320_000)
        streams = [asyncio.create_task(full_of_streams.wait(other)) for other in others]
        for other in others:
            full_of_calls.admit(other)
        stream = asyncio.create_task(full_of_calls.wait(work))
        await asyncio.sleep(0)
        assert full_of_streams.admit(work) and stream.done()
        assert not streams or streams[0].done()

    asyncio.run(scenario())


@pytest.mark.parametrize(("flowing", "rounds"), [(False, [16, 32, 160, 1000]), (True, [16, 16, 16, 16])])
def test_idle_streams_soon_make_way_but_slow_ones_keep_their_room(flowing, rounds):
    async def scenario():
        gate, reading, gone = intake.Intake(16, patience=600), [], asyncio.Event()

        async def silent():
            reading.append(None)
            await gone.wait()

        tasks = [asyncio.create_task(gate.read(1, silent, lambda: flowing)) for _ in range(1000)]
        for expected in rounds:
            await asyncio.sleep(0)
            assert len(reading) == expected
            gate.drop_idle_reservations(time.monotonic() + 2)
        gone.set()
        await asyncio.gather(*tasks)
        assert (gate.held, gate.capacity) == (0, 16)

    asyncio.run(scenario())


@given(st.lists(st.tuples(st.integers(1, 80), st.integers(0, 12) | st.none()), max_size=25))
def test_streams_go_in_order_and_cancelling_leaks_nothing(plan):
    async def scenario():
        budget, inside, order = Budget(50), [], []

        async def stream(number, work):
            await budget.take(work)
            order.append(number)
            inside.append(work)
            try:
                assert len(inside) == 1 or sum(inside) <= 50
                await asyncio.sleep(0)
            finally:
                inside.remove(work)
                budget.give_back(work)

        tasks = [asyncio.create_task(stream(number, work)) for number, (work, _) in enumerate(plan)]
        for turn in range(13):
            await asyncio.sleep(0)
            for task, (_, cancel_at) in zip(tasks, plan, strict=True):
                if cancel_at == turn:
                    task.cancel()
        results = await asyncio.gather(*tasks, return_exceptions=True)
        assert not any(isinstance(result, Exception) for result in results)
        assert order == sorted(order)
        assert {number for number, (_, cancel_at) in enumerate(plan) if cancel_at is None} <= set(order)
        assert budget.try_take(10**6), "the budget is whole again"

    asyncio.run(scenario())
