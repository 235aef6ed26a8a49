"""Interval rules: the range of a function's values, given the ranges of its arguments.

A rule gives NaN if the function is undefined anywhere in those ranges. Every rule takes two
ranges, so that one table holds them all; a function of one argument ignores the second.
The search compiles these, so they keep to scalars and `math`.
"""

import math

Interval = tuple[float, float]
UNDEFINED = (math.nan, math.nan)
PROTECTED = 1e-6  # `pdiv` takes a divisor this close to 0 for 0


def add(a: Interval, b: Interval) -> Interval:
    return a[0] + b[0], a[1] + b[1]


def sub(a: Interval, b: Interval) -> Interval:
    return a[0] - b[1], a[1] - b[0]


def neg(a: Interval, _: Interval) -> Interval:
    return -a[1], -a[0]


def mul(a: Interval, b: Interval) -> Interval:
    corners = a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]
    return min(corners), max(corners)


def div(a: Interval, b: Interval) -> Interval:
    return UNDEFINED if b[0] <= 0 <= b[1] else mul(a, (1 / b[1], 1 / b[0]))


def pdiv(a: Interval, b: Interval) -> Interval:
    return UNDEFINED if b[0] <= PROTECTED and b[1] >= -PROTECTED else div(a, b)


def absolute(a: Interval, _: Interval) -> Interval:
    return max(a[0], -a[1], 0.0), max(-a[0], a[1])


def square(a: Interval, _: Interval) -> Interval:
    low, high = absolute(a, a)
    return low * low, high * high


def power(a: Interval, b: Interval) -> Interval:
    whole = b[0] == b[1] and b[0] % 1 == 0
    if (a[0] < 0 and not whole) or (a[0] <= 0 <= a[1] and b[0] <= 0):
        return UNDEFINED
    low, high = absolute(a, a) if whole and b[0] % 2 == 0 else a
    corners = low ** b[0], low ** b[1], high ** b[0], high ** b[1]
    return min(corners), max(corners)


def sqrt(a: Interval, _: Interval) -> Interval:
    return UNDEFINED if a[0] < 0 else (math.sqrt(a[0]), math.sqrt(a[1]))


def log(a: Interval, _: Interval) -> Interval:
    return UNDEFINED if a[0] <= 0 else (math.log(a[0]), math.log(a[1]))


def exp(a: Interval, _: Interval) -> Interval:
    return math.exp(a[0]), math.exp(a[1])


def tanh(a: Interval, _: Interval) -> Interval:
    return math.tanh(a[0]), math.tanh(a[1])


def cos(a: Interval, _: Interval) -> Interval:
    ends = math.cos(a[0]), math.cos(a[1])
    has_trough = (math.pi - a[0]) % math.tau <= a[1] - a[0]
    has_peak = -a[0] % math.tau <= a[1] - a[0]
    return -1.0 if has_trough else min(ends), 1.0 if has_peak else max(ends)


def sin(a: Interval, _: Interval) -> Interval:
    return cos((a[0] - math.pi / 2, a[1] - math.pi / 2), a)


def maximum(a: Interval, b: Interval) -> Interval:
    return max(a[0], b[0]), max(a[1], b[1])


def minimum(a: Interval, b: Interval) -> Interval:
    return min(a[0], b[0]), min(a[1], b[1])
