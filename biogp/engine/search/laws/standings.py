"""The forms that are worth building on, and the lengths that a new one is measured against."""

import math
from collections.abc import Callable, Iterable, Iterator

from biogp.engine.search.laws.forms import Form

LONGEST = 45  # nodes


class Standings:
    """Most forms are never looked at again, so each is vetted only once it matters."""

    def __init__(self, kinds: list[bool], is_sound: Callable[[Form], bool]) -> None:
        self._is_sound = is_sound
        # For each kind of error, by size, the least length of all forms and of those with no wave.
        # Waves fit any bumps for a while, and would crowd out a sum of peaks before it is whole.
        self.pars = {kind: [math.inf] * (LONGEST + 1) for kind in kinds}
        self.calm_pars = {kind: [math.inf] * (LONGEST + 1) for kind in kinds}
        self.best: Form | None = None
        self._forms: dict[object, Form] = {}  # by their shape
        self._vetted: set[Form] = set()

    def excess(self, form: Form) -> float:
        """The nats by which it trails the best that is no larger."""
        pars = self.pars if form.has_wave else self.calm_pars
        return form.length - pars[form.is_relative][form.size]

    def within(self, slack: float) -> list[Form]:
        """Some may yet prove unsound: take them through `sound`."""
        return [form for form in self._forms.values() if self.excess(form) <= slack]

    def sound(self, forms: Iterable[Form]) -> Iterator[Form]:
        return filter(self._stands, forms)

    def add(self, form: Form) -> None:
        """It takes the place of another of its shape only if it is a nat shorter."""
        known = self._forms.get(form.shape)
        if known and known.length < form.length + 1:
            is_same_fit = form.length < known.length + 1
            if is_same_fit or self._stands(known):
                return
        leads = self.excess(form) < 0
        if (known or leads) and not self._stands(form):
            return
        self._forms[form.shape] = form
        if leads:
            self._lower_pars(form)

    def _stands(self, form: Form) -> bool:
        """Whether it is sound. If not, it leaves."""
        if form in self._vetted or self._is_sound(form):
            self._vetted.add(form)
            return True
        if self._forms.get(form.shape) is form:
            del self._forms[form.shape]
        return False

    def _lower_pars(self, form: Form) -> None:
        for pars in [self.pars] if form.has_wave else [self.pars, self.calm_pars]:
            own = pars[form.is_relative]
            own[form.size :] = [min(each, form.length) for each in own[form.size :]]
        if self.best is None or form.length < self.best.length:
            self.best = form
