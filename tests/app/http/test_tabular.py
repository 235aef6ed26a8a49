import asyncio
import json

import polars as pl

from biogp.app.http import tabular
from biogp.engine.tables import batches


def test_lists_that_are_sent_in_batches_are_one_json_object(monkeypatch):
    async def body(response):
        return "".join([piece async for piece in response.body_iterator])

    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    monkeypatch.setattr(tabular, "UNSTREAMED_ROWS", 2)
    found = {"prediction": [1.5, None, 3.0], "reason": [None, 'a "]}', None]}
    inputs = {'°C "out"': [1.0, 2.0, None]}
    response = tabular.parallel_lists(pl.DataFrame(found), pl.DataFrame(inputs))
    assert json.loads(asyncio.run(body(response))) == found | {"inputs": inputs}
