#!/usr/bin/env python3
"""Prints vectors.json, the reference values that bounds_test.cpp holds assay's intervals to.

The formulas are those of docs/reference/statistics.md. This program shares neither code nor numerical methods with
assay: it sums binomial terms and takes logarithms of factorials, in decimal arithmetic with 40 digits.
"""
import argparse
import bisect
import json
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal, getcontext
from pathlib import Path

getcontext().prec = 40
ZERO, ONE = Decimal(0), Decimal(1)
NEGLIGIBLE = Decimal("1e-20")
TOLERANCE = 1e-8  # This is the relative error that bounds_test.cpp allows.

Row = dict[str, object]
# A lower bound on a probability, from k successes in n runs. With its mirror image, it errs with probability alpha.
LowerBound = Callable[[int, int, Decimal], Decimal]


def ln_factorial(n: int) -> Decimal:
    """Beyond 200, Stirling's series gives the difference from ln 200!, with an error under 1e-23."""

    def stirling(x: Decimal) -> Decimal:
        return (x + ONE / 2) * x.ln() - x + 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5) - 1 / (1680 * x**7)

    if n <= 200:
        return Decimal(math.factorial(n)).ln()
    return ln_factorial(200) + stirling(Decimal(n)) - stirling(Decimal(200))


def ln_likelihood(k: int, n: int, p: Decimal) -> Decimal:
    return k * p.ln() + ((n - k) * (1 - p).ln() if k < n else 0)


def tail_over_first_term(k: int, n: int, p: Decimal) -> Decimal:
    """P(X >= k) / P(X = k) for a binomial X. The terms fall, because p is at most k/n."""
    total = term = ONE
    for i in range(k, n):
        term *= (n - i) * p / ((i + 1) * (1 - p))
        total += term
        if term < NEGLIGIBLE:
            break
    return total


def clopper_pearson(k: int, n: int, alpha: Decimal) -> Decimal:
    """The p at which P(X >= k) = alpha/2. That tail's logarithm is concave in ln p, so Newton's method converges."""
    ln_choices = ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
    p = Decimal(k) / n
    while True:
        ratio = tail_over_first_term(k, n, p)
        excess = ln_choices + ln_likelihood(k, n, p) + ratio.ln() - (alpha / 2).ln()
        if abs(excess) < 1000 * NEGLIGIBLE:
            return p
        p *= (-excess * ratio / k).exp()


def confidence_sequence(k: int, n: int, alpha: Decimal) -> Decimal:
    """The least p at which B(k + 1/2, n - k + 1/2) / (pi p^k (1 - p)^(n - k)) is under 1/alpha."""
    # Gamma(j + 1/2) = sqrt(pi) (2j)! / (4^j j!), so pi cancels.
    ln_mixture = sum(ln_factorial(2 * j) - ln_factorial(j) for j in (k, n - k)) - n * Decimal(4).ln() - ln_factorial(n)
    limit = ln_mixture + alpha.ln()
    outside, inside = ZERO, Decimal(k) / n
    for _ in range(120):
        middle = (outside + inside) / 2
        if ln_likelihood(k, n, middle) > limit:
            inside = middle
        else:
            outside = middle
    return outside


def interval(bound: LowerBound, k: int, n: int, alpha: Decimal, undecided: int = 0) -> tuple[Decimal, Decimal]:
    """An undecided run is a failure for the lower end, and a success for the upper end."""
    failures = n - k - undecided
    return bound(k, n, alpha) if k > 0 else ZERO, 1 - bound(failures, n, alpha) if failures > 0 else ONE


def okamoto_runs(half_width: Decimal, alpha: Decimal) -> int:
    return math.ceil((2 / alpha).ln() / (2 * half_width**2))


def clopper_pearson_runs(half_width: Decimal, alpha: Decimal) -> int:
    """The fewest runs that are enough even for the widest interval, which is that of n/2 successes."""

    def is_enough(n: int) -> bool:
        lower, upper = interval(clopper_pearson, n // 2, n, alpha)
        return upper - lower <= 2 * half_width

    return bisect.bisect_left(range(okamoto_runs(half_width, alpha)), True, lo=1, key=is_enough)


@dataclass(frozen=True)
class Sample:
    """Rewards between a and b. Each of the values, which ascend, was seen as often as its count says."""

    values: list[int]
    counts: list[int]
    a: int
    b: int

    @property
    def n(self) -> int:
        return sum(self.counts)

    @property
    def mean(self) -> Decimal:
        return Decimal(sum(value * count for value, count in zip(self.values, self.counts))) / self.n

    @property
    def squared_deviations(self) -> Decimal:
        return sum(((value - self.mean) ** 2 * count for value, count in zip(self.values, self.counts)), ZERO)

    def negated(self) -> "Sample":
        return Sample([-value for value in reversed(self.values)], self.counts[::-1], -self.b, -self.a)


def empirical_bernstein(sample: Sample, alpha: Decimal) -> Decimal:
    n, ell = sample.n, (4 / alpha).ln()
    variance = sample.squared_deviations / (n - 1)
    margin = (2 * variance * ell / n).sqrt() + 7 * (sample.b - sample.a) * ell / (3 * (n - 1))
    return max(Decimal(sample.a), sample.mean - margin)


def betting_sequence(sample: Sample, alpha: Decimal) -> Decimal:
    """The largest mean that one of 30 bets rules out.

    For rewards x >= 0 with mean m, the product of all 1 + stake (x/m - 1) is a martingale. For z >= -1,
    ln(1 + stake z) >= stake z - psi z^2. Bet j rules m out once the sum of these lower bounds reaches
    ln(2 j (j + 1) / alpha), which is a quadratic equation in m.
    """
    n, y = sample.n, sample.mean - sample.a
    best = ZERO
    for j in range(1, 31):
        stake = ONE / 2**j
        psi = -(1 - stake).ln() - stake
        square = (stake + psi) * n + (2 * j * (j + 1) / alpha).ln()
        linear = (stake + 2 * psi) * n * y
        constant = psi * (sample.squared_deviations + n * y**2)
        discriminant = linear**2 - 4 * square * constant
        if discriminant >= 0:
            best = max(best, (linear + discriminant.sqrt()) / (2 * square))
    return sample.a + best


def dkw(sample: Sample, alpha: Decimal) -> Decimal:
    """The mean of the sample after the top of its mass is moved to a."""
    mass_to_keep = 1 - ((2 / alpha).ln() / (2 * sample.n)).sqrt()
    mean = Decimal(sample.a)
    for value, count in zip(sample.values, sample.counts):
        kept = min(mass_to_keep, Decimal(count) / sample.n)
        mean += kept * (value - sample.a)
        mass_to_keep -= kept
    return mean


def probability_rows(bound: LowerBound) -> Iterator[Row]:
    successes = {1: [0, 1], 10: [0, 3, 10], 100: [1, 50], 1000: [0, 1, 999, 1000], 9701: [4850],
                 10**6: [17, 123456], 10**9: [0, 3, 10**6], 10**12: [0, 250, 5 * 10**6]}
    for n, counts in successes.items():
        for k in counts:
            for confidence in map(Decimal, ("0.95", "0.99", "0.999999")):
                lower, upper = interval(bound, k, n, 1 - confidence)
                yield {"k": k, "n": n, "confidence": confidence, "lower": lower, "upper": upper}


def sample_size_rows() -> Iterator[Row]:
    for half_width in map(Decimal, ("0.1", "0.05", "0.01", "0.005", "0.001")):
        for confidence in map(Decimal, ("0.9", "0.95", "0.99", "0.999")):
            alpha = 1 - confidence
            yield {"half_width": half_width, "confidence": confidence,
                   "clopper_pearson": clopper_pearson_runs(half_width, alpha),
                   "fixed_plan": clopper_pearson_runs(half_width, Decimal("0.9") * alpha),
                   "okamoto": okamoto_runs(half_width, alpha)}


def undecided_rows() -> Iterator[Row]:
    confidence = Decimal("0.95")
    for k, undecided, n in ((600, 400, 1000), (0, 5, 1000), (3000, 12, 10000)):
        yield {"k": k, "undecided": undecided, "n": n, "confidence": confidence,
               "clopper_pearson": interval(clopper_pearson, k, n, 1 - confidence, undecided),
               "confidence_sequence": interval(confidence_sequence, k, n, 1 - confidence, undecided)}


def reward_rows() -> Iterator[Row]:
    for sample, confidence in (
        (Sample([2], [1000], 0, 10), Decimal("0.95")),
        (Sample([0], [1000], 0, 1), Decimal("0.95")),
        (Sample([1, 2, 3, 4, 5, 6], [100] * 6, 1, 6), Decimal("0.95")),
        (Sample([-3, 0, 4], [2000, 5000, 3000], -5, 5), Decimal("0.99")),
        (Sample([1, 1000], [99900, 100], 0, 1000), Decimal("0.95")),
        (Sample([4, 5, 6], [250000, 500000, 250000], 0, 100), Decimal("0.95")),
    ):
        row: Row = {"values": sample.values, "counts": sample.counts, "a": sample.a, "b": sample.b,
                    "confidence": confidence, "n": sample.n, "mean": sample.mean, "ss": sample.squared_deviations}
        for name, bound in (("bernstein", empirical_bernstein), ("betting", betting_sequence), ("dkw", dkw)):
            row[name] = [bound(sample, 1 - confidence), -bound(sample.negated(), 1 - confidence)]
        yield row


def vectors_as_json() -> str:
    about = "Reference values, which make_vectors.py computes. Intervals are two-sided."
    tables = {"clopper_pearson": probability_rows(clopper_pearson),
              "confidence_sequence": probability_rows(confidence_sequence),
              "sample_sizes": sample_size_rows(), "undecided": undecided_rows(), "rewards": reward_rows()}
    members = [f'"about": "{about}"']
    for name, rows in tables.items():
        lines = ",\n".join("  " + json.dumps(row, default=float) for row in rows)
        members.append(f'"{name}": [\n{lines}\n]')
    return "{\n" + ",\n".join(members) + "\n}"


def differences(computed: object, stored: object, path: str) -> Iterator[str]:
    if isinstance(computed, dict) and isinstance(stored, dict) and computed.keys() == stored.keys():
        for key in computed:
            yield from differences(computed[key], stored[key], f"{path}.{key}")
    elif isinstance(computed, list) and isinstance(stored, list) and len(computed) == len(stored):
        for index, (ours, theirs) in enumerate(zip(computed, stored)):
            yield from differences(ours, theirs, f"{path}[{index}]")
    elif isinstance(computed, float) and isinstance(stored, float) and math.isclose(computed, stored, rel_tol=TOLERANCE):
        return
    elif computed != stored:
        yield f"{path} is {stored}, but should be {computed}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare with vectors.json, and print only what differs")
    if not parser.parse_args().check:
        print(vectors_as_json())
        return 0
    stored = json.loads(Path(__file__).with_name("vectors.json").read_text())
    found = list(differences(json.loads(vectors_as_json()), stored, "vectors"))
    for difference in found:
        print(difference)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
