#include "kernel/smt/rounding_lemmas.h"

#include <map>

namespace assay::smt {
namespace {

using ir::BinaryOp;
using ir::UnaryOp;
using Function = Reals::Function;
using Unknown = Reals::Unknown;
using Kind = Unknown::Kind;

/// A real and the number to which it rounds. Since round(-x) = -round(x), both may be negated together.
struct Rounding {
  z3::expr exact, result;

  Rounding operator-() const { return {-exact, -result}; }
};

class LemmaFinder {
 public:
  LemmaFinder(Reals& reals, Valuation& solved)
      : reals_(reals), context_(reals.session().context()), solved_(solved) {}

  std::vector<z3::expr> find(const std::vector<const Unknown*>& unknowns) && {
    // These are close to their true values, so monotonicity lemmas help.
    std::vector<const Unknown*> near;
    std::vector<const Unknown*> tiny;  // These need lemmas with very long numbers, so they come last.
    for (const Unknown* unknown : unknowns) {
      if (unknown->kind == Kind::Applied) bound_function(*unknown);
      if (unknown->kind == Kind::Rounded && offer(relative_error_bound(*unknown, coarse_exponent))) continue;
      near.push_back(unknown);
      const Rounding rounding = made_positive({unknown->exact, unknown->result});
      if (unknown->format->nearest(solved_.exact(rounding.exact)) == solved_.exact(rounding.result)) continue;
      if (unknown->kind == Kind::Rounded && relate_to_operands(*unknown, rounding)) continue;
      const bool is_tiny =
          solved_.exact(rounding.exact) < power_of_two(coarse_exponent + unknown->format->precision);
      if (is_tiny) tiny.push_back(unknown);
      if (!is_tiny) separate_neighbours(rounding, *unknown->format);
    }
    for (const BinaryFormat* format : {&binary64, &binary32}) keep_order(near, *format);
    if (!lemmas_.empty()) return std::move(lemmas_);
    for (const Unknown* unknown : tiny) {
      if (unknown->kind != Kind::Rounded ||
          !offer(relative_error_bound(*unknown, unknown->format->least_exponent)))
        separate_neighbours(made_positive({unknown->exact, unknown->result}), *unknown->format);
    }
    return std::move(lemmas_);
  }

 private:
  /// Adds the lemma if the solution violates it, and returns whether it did.
  bool offer(const z3::expr& lemma) {
    if (solved_.holds(lemma)) return false;
    lemmas_.push_back(lemma);
    return true;
  }

  Rounding made_positive(const Rounding& rounding) {
    const int sign = sgn(solved_.exact(rounding.exact));
    return sign < 0 || (sign == 0 && solved_.exact(rounding.result) < 0) ? -rounding : rounding;
  }

  /// Rounding is monotonic.
  bool offer_order(const Rounding& a, const Rounding& b) {
    return offer(implies(a.exact <= b.exact, a.result <= b.result) &&
                 implies(a.exact >= b.exact, a.result >= b.result));
  }

  bool relate_to_operands(const Unknown& unknown, const Rounding& rounding) {
    if (unknown.format != &binary64) return false;
    const Rounding a = made_positive({unknown.operands.front(), unknown.operands.front()});
    const Rounding b = made_positive({unknown.operands.back(), unknown.operands.back()});
    if (offer_order(rounding, a) || offer_order(rounding, b)) return true;
    if (unknown.function != Function(BinaryOp::Add) && unknown.function != Function(BinaryOp::Subtract))
      return false;
    // Twice a floating-point number is one too. This lemma shows that (a + b) / 2 lies between a and b.
    if (offer_order(rounding, {2 * a.exact, 2 * a.exact}) ||
        offer_order(rounding, {2 * b.exact, 2 * b.exact}))
      return true;
    // Sterbenz's lemma: the difference of two numbers is exact if neither is more than twice the other.
    return offer(implies(a.exact <= 2 * b.exact && b.exact <= 2 * a.exact &&
                             (unknown.exact == a.exact - b.exact || unknown.exact == b.exact - a.exact),
                         unknown.error() == 0));
  }

  /// No floating-point number lies between two neighbours, and their midpoint decides to which a real rounds.
  void separate_neighbours(const Rounding& rounding, const BinaryFormat& format) {
    const mpq_class nearest = format.nearest(solved_.exact(rounding.exact));
    const bool is_too_high = solved_.exact(rounding.result) > nearest;
    const mpq_class low = is_too_high ? nearest : format.round_down(nearest - format.spacing(0) / 2);
    const mpq_class high = low + format.spacing(low);
    const z3::expr middle = numeral(context_, (low + high) / 2);
    offer(ite(format.is_even(low) ? rounding.exact <= middle : rounding.exact < middle,
              rounding.result <= numeral(context_, low), rounding.result >= numeral(context_, high)));
  }

  /// It suffices to compare adjacent pairs in sorted order: if any pair violates monotonicity, one of those
  /// does.
  void keep_order(const std::vector<const Unknown*>& unknowns, const BinaryFormat& format) {
    std::vector<Rounding> roundings;
    for (const Unknown* unknown : unknowns) {
      if (unknown->format == &format && unknown->kind == Kind::Rounded)
        roundings.push_back(made_positive({unknown->exact, unknown->result}));
    }
    if (roundings.empty()) return;
    // A number of the format rounds to itself.
    for (const Unknown* unknown : unknowns) {
      if (unknown->format->precision <= format.precision)
        roundings.push_back(made_positive({unknown->result, unknown->result}));
    }
    std::multimap<mpq_class, const Rounding*> sorted;
    for (const Rounding& rounding : roundings) sorted.emplace(solved_.exact(rounding.exact), &rounding);
    for (auto low = sorted.begin(), high = std::next(low); high != sorted.end(); low = high++)
      offer_order(*low->second, *high->second);
  }

  /// Adds lemmas around the function's value at the solution's argument. Our functions are within 4 units in
  /// the last place of the true ones, and the square root is correctly rounded.
  void bound_function(const Unknown& unknown) {
    const z3::expr& argument = unknown.operands.front();
    const ir::Value point = solved_[argument];
    const ir::Value other = solved_[unknown.operands.back()];
    const ir::Value value = compute(unknown.function, {point, other});
    if (!std::isfinite(value) || !std::isfinite(point) || !std::isfinite(other)) return;
    const auto is_one_of = [&](auto... ops) { return ((unknown.function == Function(ops)) || ...); };
    const z3::expr at = reals_.constant(point);
    const z3::expr there = reals_.constant(value);
    offer(implies(argument == at && unknown.operands.back() == reals_.constant(other),
                  unknown.result == there));
    if (is_one_of(UnaryOp::Sin, UnaryOp::Cos)) {
      const z3::expr reach = size_of(argument - at) + numeral(context_, power_of_two(-48));
      offer(there - reach <= unknown.result && unknown.result <= there + reach);
    } else if (is_one_of(UnaryOp::Sqrt, UnaryOp::Exp, UnaryOp::Log, UnaryOp::Atan)) {
      const mpq_class slack =
          is_one_of(UnaryOp::Sqrt) ? 0 : mpq_class(32 * binary64.spacing(std::abs(value)));
      offer(implies(argument <= at, unknown.result <= numeral(context_, value + slack)) &&
            implies(argument >= at, unknown.result >= numeral(context_, value - slack)));
    }
  }

  Reals& reals_;
  z3::context& context_;
  Valuation& solved_;
  std::vector<z3::expr> lemmas_;
};

}  // namespace

std::vector<z3::expr> find_lemmas(const Conflict& conflict, Reals& reals, Valuation& solved) {
  return LemmaFinder(reals, solved).find(conflict.unknowns);
}

}  // namespace assay::smt
