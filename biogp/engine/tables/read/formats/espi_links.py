"""Which meter each block of a Green Button feed is from, and the type that gives its unit."""

from collections import Counter
from typing import NamedTuple

from biogp.engine.common.problems import InputError
from biogp.engine.tables.read.formats.espi import BLOCK, Resource

UNTYPED = Resource("ReadingType", {}, 0)


class Stream(NamedTuple):
    """What a block of readings belongs to."""

    point: Resource | None  # a UsagePoint: the place that is metered
    reading: Resource | None  # a MeterReading: one series at that place
    type: Resource


def streams(resources: list[Resource]) -> dict[Resource, Stream]:
    """For each block. Where links are absent or lead nowhere, the order of the file tells."""
    points = _owners(resources, "UsagePoint", "MeterReading")
    readings = _owners(resources, "MeterReading", BLOCK)
    types = [each for each in resources if each.kind == "ReadingType"]
    by_address, in_order = _by_address(types, "self", "up"), _types_in_order(resources, types)
    linked = {reading: _first(reading.addresses("related"), by_address) for reading in points}
    found = {}
    for block, reading in readings.items():
        own = (reading and linked[reading]) or in_order.get(block)
        if own is None:
            raise InputError(
                "The Green Button file does not say which of its units each reading has. "
                "Download one meter at a time."
            )
        found[block] = Stream(reading and points[reading], reading, own)
    return found


def _by_address(resources: list[Resource], *relations: str) -> dict[str, Resource]:
    """An address that several share tells nothing."""
    pairs = {(address, each) for each in resources for address in each.addresses(*relations)}
    counts = Counter(address for address, _ in pairs)
    return {address: each for address, each in pairs if counts[address] == 1}


def _first(addresses: list[str], known: dict[str, Resource]) -> Resource | None:
    return next((known[address] for address in addresses if address in known), None)


def _owners(resources: list[Resource], owner: str, kind: str) -> dict[Resource, Resource | None]:
    """An owner links to the collection of what it owns, whose addresses also start with its own."""
    by_address = _by_address([each for each in resources if each.kind == owner], "self", "related")
    found, last = {}, None
    for each in resources:
        if each.kind == owner:
            last = each
        elif each.kind == kind:
            addresses = each.addresses("up", "self")
            above = [address.rpartition(f"/{kind}")[0] for address in addresses]
            found[each] = _first(addresses + above, by_address) or last
    return found


def _types_in_order(resources: list[Resource], types: list[Resource]) -> dict[Resource, Resource]:
    """A type may stand before or after its run of blocks."""
    runs: list[list[Resource]] = [[]]
    for each in resources:
        if each.kind == BLOCK:
            runs[-1].append(each)
        elif each.kind in ("MeterReading", "ReadingType"):
            runs.append([])
    runs = [run for run in runs if run]
    if len(runs) != len(types):
        if any(each.fields != types[0].fields for each in types):
            return {}
        types = [types[0] if types else UNTYPED] * len(runs)
    return {block: own for run, own in zip(runs, types, strict=True) for block in run}
