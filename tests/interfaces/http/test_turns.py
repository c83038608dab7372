import asyncio

from hardwon.interfaces.http.turns import Turns


def test_readers_go_two_at_a_time_beside_a_write_and_all_together_after_it():
    async def most_at_once(turns):
        running, counts = set(), []

        async def read(number):
            async with turns.read():
                running.add(number)
                await asyncio.sleep(0)
                counts.append(len(running))
                running.remove(number)

        await asyncio.gather(*map(read, range(5)))
        return len(counts), max(counts)

    async def both():
        async with (turns := Turns()).write():
            beside = await most_at_once(turns)
        return beside, await most_at_once(turns)

    assert asyncio.run(both()) == ((5, 2), (5, 5))
