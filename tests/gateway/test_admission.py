import asyncio

from hypothesis import given
from hypothesis import strategies as st

from yeonri.gateway.admission import Admission


def test_work_is_counted_and_not_requests():
    admission = Admission("quick", 100)
    assert all(admission.admit(1, streamed=False) for _ in range(60))
    assert not admission.admit(41, streamed=False)
    assert admission.admit(40, streamed=False)


def test_work_larger_than_the_budget_runs_only_alone():
    admission = Admission("quick", 100)
    assert admission.admit(1, streamed=False)
    assert not admission.admit(5000, streamed=False)
    admission.release(1, streamed=False)
    assert admission.admit(5000, streamed=False)
    assert not admission.admit(1, streamed=False)


def test_streams_and_calls_cannot_shut_each_other_out():
    admission = Admission("quick", 100)
    assert admission.admit(50, streamed=True)
    assert not admission.admit(1, streamed=True)
    assert admission.admit(50, streamed=False)
    admission.release(50, streamed=True)
    assert admission.admit(50, streamed=False)
    assert admission.admit(50, streamed=True)


@given(st.lists(st.tuples(st.integers(1, 80), st.integers(0, 12) | st.none()), max_size=25))
def test_streams_go_in_order_and_cancelling_leaks_nothing(plan):
    async def scenario():
        admission, inside, order = Admission("quick", 100), [], []

        async def stream(number, work):
            if not admission.admit(work, streamed=True):
                await admission.wait(work)
            order.append(number)
            inside.append(work)
            try:
                assert len(inside) == 1 or sum(inside) <= 50
                await asyncio.sleep(0)
            finally:
                inside.remove(work)
                admission.release(work, streamed=True)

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
        assert admission.admit(10**6, streamed=False), "the budget is whole again"

    asyncio.run(scenario())
