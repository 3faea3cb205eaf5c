#pragma once

#include <optional>

#include "kernel/ir/expression.h"

/// Recovers the fractions that the user meant from the doubles of a model, such as 3/10 from 0.1 + 0.2.
///
/// A fraction is *short* if its numerator and denominator are at most 10,000. Take a numeral of at most 8
/// significant digits, or the sum, difference, product or quotient of two short fractions. Either it equals a
/// given short fraction, or the two differ by 1e-12 times the operands, which is more than rounding can hide.
/// The pool of a model keeps every operand of the constants that it has folded. So if all of its reals are
/// close to short fractions, then by induction each stands for exactly that fraction.
///
/// The pool does not show a longer numeral, another operator, or what was computed outside it. Those are
/// ruled out on the text, by kernel/frontends/languages/recoverable_numbers.h.
namespace assay::numeric {

struct ShortFraction {
  long numerator, denominator;
};

/// Returns the short fraction that differs from the value by no more than rounding, if there is one.
std::optional<ShortFraction> as_short_fraction(double value);

/// Whether every real constant of the pool is close to a short fraction.
bool has_only_short_fractions(const ir::ExprPool& pool);

}  // namespace assay::numeric
