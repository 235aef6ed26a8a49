from biogp.engine.search.laws.forms import Form
from biogp.engine.search.laws.standings import Standings


def form(name, length, size, shape=None):
    return Form(name, False, 1.0, length, size, frozenset(), False, shape or name)


def standings_of(*forms):
    vetted = []

    def is_sound(each):
        vetted.append(each.formula)
        return not each.formula.startswith("spike")

    standings = Standings([False], is_sound)
    for each in forms:
        standings.add(each)
    return standings, vetted


def test_an_unsound_form_never_leads():
    line = form("line", 10, 5)
    standings, _ = standings_of(line, form("spike", 2, 5))
    assert standings.best == line
    assert standings.within(0) == [line]


def test_a_form_that_trails_is_vetted_only_when_it_is_asked_for():
    line, curve = form("line", 10, 5), form("curve", 13, 9)
    standings, vetted = standings_of(line, form("spike", 12, 7), curve)
    assert vetted == ["line"]
    assert list(standings.sound(standings.within(3))) == [line, curve]
    assert standings.within(3) == [line, curve]


def test_an_unsound_fit_does_not_keep_out_a_sound_one_of_its_shape():
    line, curve = form("line", 10, 5), form("curve", 15, 9, "ratio")
    standings, _ = standings_of(line, form("spike", 11, 9, "ratio"), curve)
    assert standings.within(6) == [line, curve]
