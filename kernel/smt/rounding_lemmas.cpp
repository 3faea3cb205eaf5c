#include "kernel/smt/rounding_lemmas.h"

#include <map>

namespace assay::smt {
namespace {

using ir::BinaryOp;
using ir::UnaryOp;
using RealFunction = RealEncoder::RealFunction;
using AbstractedTerm = RealEncoder::AbstractedTerm;
using AbstractedTermKind = AbstractedTerm::Kind;

/// A real and the number to which it rounds. Since round(-x) = -round(x), both may be negated together.
struct RoundingPair {
  z3::expr exact, result;

  RoundingPair operator-() const { return {-exact, -result}; }
};

class LemmaFinder {
 public:
  LemmaFinder(RealEncoder& reals, TermValuation& solved)
      : reals_(reals), context_(reals.session().context()), solved_(solved) {}

  std::vector<z3::expr> find(const std::vector<const AbstractedTerm*>& abstracted_terms) && {
    // These are close to their true values, so monotonicity lemmas help.
    std::vector<const AbstractedTerm*> near;
    std::vector<const AbstractedTerm*> tiny;  // These need lemmas with very long numbers, so they come last.
    for (const AbstractedTerm* abstracted : abstracted_terms) {
      if (abstracted->kind == AbstractedTermKind::Uninterpreted) bound_function(*abstracted);
      if (abstracted->kind == AbstractedTermKind::Rounded &&
          add_if_violated(relative_error_bound(*abstracted, coarse_exponent)))
        continue;
      near.push_back(abstracted);
      const RoundingPair rounding = with_positive_sign({abstracted->exact, abstracted->result});
      if (abstracted->format->nearest(solved_.exact(rounding.exact)) == solved_.exact(rounding.result))
        continue;
      if (abstracted->kind == AbstractedTermKind::Rounded && relate_to_operands(*abstracted, rounding))
        continue;
      const bool is_tiny =
          solved_.exact(rounding.exact) < power_of_two(coarse_exponent + abstracted->format->precision);
      if (is_tiny) tiny.push_back(abstracted);
      if (!is_tiny) separate_neighbours(rounding, *abstracted->format);
    }
    for (const BinaryFormat* format : {&binary64, &binary32}) add_monotonicity_lemmas(near, *format);
    if (!lemmas_.empty()) return std::move(lemmas_);
    for (const AbstractedTerm* abstracted : tiny) {
      if (abstracted->kind != AbstractedTermKind::Rounded ||
          !add_if_violated(relative_error_bound(*abstracted, abstracted->format->min_exponent)))
        separate_neighbours(with_positive_sign({abstracted->exact, abstracted->result}), *abstracted->format);
    }
    return std::move(lemmas_);
  }

 private:
  /// Adds the lemma if the solution violates it, and returns whether it did.
  bool add_if_violated(const z3::expr& lemma) {
    if (solved_.holds(lemma)) return false;
    lemmas_.push_back(lemma);
    return true;
  }

  RoundingPair with_positive_sign(const RoundingPair& rounding) {
    const int sign = sgn(solved_.exact(rounding.exact));
    return sign < 0 || (sign == 0 && solved_.exact(rounding.result) < 0) ? -rounding : rounding;
  }

  /// Rounding is monotonic.
  bool add_monotonicity(const RoundingPair& a, const RoundingPair& b) {
    return add_if_violated(implies(a.exact <= b.exact, a.result <= b.result) &&
                           implies(a.exact >= b.exact, a.result >= b.result));
  }

  /// Tries the lemmas that compare a rounded result with its operands, which are floating-point numbers and
  /// so round to themselves. Returns whether the solution violates one of them.
  bool relate_to_operands(const AbstractedTerm& abstracted, const RoundingPair& rounding) {
    if (abstracted.format != &binary64) return false;
    const RoundingPair a = with_positive_sign({abstracted.operands.front(), abstracted.operands.front()});
    const RoundingPair b = with_positive_sign({abstracted.operands.back(), abstracted.operands.back()});
    if (add_monotonicity(rounding, a) || add_monotonicity(rounding, b)) return true;
    if (abstracted.function != RealFunction(BinaryOp::Add) &&
        abstracted.function != RealFunction(BinaryOp::Subtract))
      return false;
    // Twice a floating-point number is one too. This lemma shows that (a + b) / 2 lies between a and b.
    if (add_monotonicity(rounding, {2 * a.exact, 2 * a.exact}) ||
        add_monotonicity(rounding, {2 * b.exact, 2 * b.exact}))
      return true;
    // Sterbenz's lemma: the difference of two numbers is exact if neither is more than twice the other.
    return add_if_violated(
        implies(a.exact <= 2 * b.exact && b.exact <= 2 * a.exact &&
                    (abstracted.exact == a.exact - b.exact || abstracted.exact == b.exact - a.exact),
                abstracted.error() == 0));
  }

  /// No floating-point number lies between two neighbours, and their midpoint decides to which a real rounds.
  void separate_neighbours(const RoundingPair& rounding, const BinaryFormat& format) {
    const mpq_class nearest = format.nearest(solved_.exact(rounding.exact));
    const bool is_too_high = solved_.exact(rounding.result) > nearest;
    const mpq_class low = is_too_high ? nearest : format.round_down(nearest - format.spacing(0) / 2);
    const mpq_class high = low + format.spacing(low);
    const z3::expr middle = numeral(context_, (low + high) / 2);
    add_if_violated(ite(format.is_even(low) ? rounding.exact <= middle : rounding.exact < middle,
                        rounding.result <= numeral(context_, low),
                        rounding.result >= numeral(context_, high)));
  }

  /// It suffices to compare adjacent pairs in sorted order: if any pair violates monotonicity, one of those
  /// does.
  void add_monotonicity_lemmas(const std::vector<const AbstractedTerm*>& abstracted_terms,
                               const BinaryFormat& format) {
    std::vector<RoundingPair> roundings;
    for (const AbstractedTerm* abstracted : abstracted_terms) {
      if (abstracted->format == &format && abstracted->kind == AbstractedTermKind::Rounded)
        roundings.push_back(with_positive_sign({abstracted->exact, abstracted->result}));
    }
    if (roundings.empty()) return;
    // A number of the format rounds to itself.
    for (const AbstractedTerm* abstracted : abstracted_terms) {
      if (abstracted->format->precision <= format.precision)
        roundings.push_back(with_positive_sign({abstracted->result, abstracted->result}));
    }
    std::multimap<mpq_class, const RoundingPair*> sorted;
    for (const RoundingPair& rounding : roundings) sorted.emplace(solved_.exact(rounding.exact), &rounding);
    for (auto low = sorted.begin(), high = std::next(low); high != sorted.end(); low = high++)
      add_monotonicity(*low->second, *high->second);
  }

  /// Adds lemmas around the function's value at the solution's argument. Our functions are within 4 units in
  /// the last place of the true ones, and the square root is correctly rounded.
  void bound_function(const AbstractedTerm& abstracted) {
    const z3::expr& argument = abstracted.operands.front();
    const ir::Value point = solved_[argument];
    const ir::Value other = solved_[abstracted.operands.back()];
    const ir::Value value = compute(abstracted.function, {point, other});
    if (!std::isfinite(value) || !std::isfinite(point) || !std::isfinite(other)) return;
    const auto is_one_of = [&](auto... ops) { return ((abstracted.function == RealFunction(ops)) || ...); };
    const z3::expr at = reals_.constant(point);
    const z3::expr value_term = reals_.constant(value);
    add_if_violated(implies(argument == at && abstracted.operands.back() == reals_.constant(other),
                            abstracted.result == value_term));
    if (is_one_of(UnaryOp::Sin, UnaryOp::Cos)) {
      const z3::expr max_change = absolute_value(argument - at) + numeral(context_, power_of_two(-48));
      add_if_violated(value_term - max_change <= abstracted.result &&
                      abstracted.result <= value_term + max_change);
    } else if (is_one_of(UnaryOp::Sqrt, UnaryOp::Exp, UnaryOp::Log, UnaryOp::Atan)) {
      const mpq_class slack =
          is_one_of(UnaryOp::Sqrt) ? 0 : mpq_class(32 * binary64.spacing(std::abs(value)));
      add_if_violated(implies(argument <= at, abstracted.result <= numeral(context_, value + slack)) &&
                      implies(argument >= at, abstracted.result >= numeral(context_, value - slack)));
    }
  }

  RealEncoder& reals_;
  z3::context& context_;
  TermValuation& solved_;
  std::vector<z3::expr> lemmas_;
};

}  // namespace

std::vector<z3::expr> find_lemmas(const RoundingConflict& conflict, RealEncoder& reals,
                                  TermValuation& solved) {
  return LemmaFinder(reals, solved).find(conflict.abstracted_terms);
}

}  // namespace assay::smt
