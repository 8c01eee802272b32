"""Measurements, and the rows of the table that compare them with targets."""

import math
from dataclasses import dataclass, field, replace
from statistics import fmean, median


@dataclass(frozen=True)
class Measurement:
    """What a job cost with each seed, and its mean quality. One that did not run has no values."""

    label: str
    values: list[float] = field(default_factory=list)
    unit: str = "s"
    megabytes: float = math.nan
    megabytes_before: float = math.nan
    quality: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def typical(self):
        return median(self.values) if self.values else math.nan

    def named(self, label):
        return replace(self, label=label)

    def memory(self):
        """The same measurement, with peak memory in place of time."""
        if math.isnan(self.megabytes):
            return Measurement(self.label, notes=self.notes)
        held = {"MB held before the call:": round(self.megabytes_before)}
        return Measurement(self.label, [self.megabytes], "MB", quality=held)


def mean_quality(qualities):
    """The mean of each figure that all of them have."""
    figures = (
        [name for name in qualities[0] if all(name in q for q in qualities)] if qualities else []
    )
    return {name: fmean(quality[name] for quality in qualities) for name in figures}


def fastest(*measurements):
    """The best of several peers, with a note of any that could not run."""
    best = min(measurements, key=lambda one: one.typical if one.values else math.inf)
    absent = [one for one in measurements if not one.values and one is not best]
    return replace(best, notes=sum((one.notes for one in absent), best.notes))


@dataclass(frozen=True)
class Goal:
    """A bound on one of our figures of quality: the peer's ``times`` this, ``plus`` that."""

    figure: str
    is_upper: bool
    times: float
    plus: float


def at_least(figure, value=None, *, times=1, plus=0):
    """Our figure must reach ``value``, or if none is given the peer's, ``times`` and ``plus``."""
    return Goal(figure, False, times, plus) if value is None else Goal(figure, False, 0, value)


def at_most(figure, value=None, *, times=1, plus=0):
    return replace(at_least(figure, value, times=times, plus=plus), is_upper=True)


@dataclass(frozen=True)
class Row:
    """One comparison. ``target`` is the least ratio of the peer's cost to ours."""

    work: str
    setting: str
    ours: Measurement
    peer: Measurement = field(default_factory=lambda: Measurement(""))
    target: float | None = None
    goals: list[Goal] = field(default_factory=list)
    note: str = ""

    @classmethod
    def from_json(cls, saved):
        sides = {side: Measurement(**saved[side]) for side in ("ours", "peer")}
        return cls(**saved | sides | {"goals": [Goal(**goal) for goal in saved["goals"]]})

    @property
    def ratio(self):
        return self.peer.typical / self.ours.typical

    @property
    def spread(self):
        """The ratios of the least and the most favourable pair of runs."""
        ours, peer = self.ours.values, self.peer.values
        return min(peer) / max(ours), max(peer) / min(ours)

    def bound(self, goal):
        peer = self.peer.quality.get(goal.figure, math.nan)
        return (goal.times * peer if goal.times else 0) + goal.plus

    @property
    def verdict(self):
        """Whether every target is met. One that could not be checked never counts as met."""
        margins = {} if self.target is None else {"ratio": self.ratio - self.target}
        for goal in self.goals:
            excess = self.ours.quality.get(goal.figure, math.nan) - self.bound(goal)
            margin = -excess if goal.is_upper else excess
            # A figure may have a bound on either side.
            margins[goal.figure] = min(margin, margins.get(goal.figure, math.inf))
        missed = ", ".join(name for name, margin in margins.items() if margin < 0)
        unknown = ", ".join(name for name, margin in margins.items() if math.isnan(margin))
        faults = [missed and f"missed {missed}", unknown and f"not measured: {unknown}"]
        return "; ".join(filter(None, faults)) or ("met" if margins else "")
