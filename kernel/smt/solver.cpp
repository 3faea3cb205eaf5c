#include "kernel/smt/solver.h"

#include <algorithm>

#include "kernel/smt/bit_blasting.h"
#include "kernel/smt/rounding_lemmas.h"

namespace assay::smt {
namespace {

using ir::Type;
using logic::Limit;

// Limits are given in Z3's resource units, so that a query gives up at the same point on any machine.
constexpr double steps_per_second = 3e6;
constexpr double full_effort = 66, bit_blasting_effort = 5, nonlinear_effort = 6;
/// Z3's resource count omits some of its work on polynomials. So a timeout backs up the count when there is
/// an effort limit, and also once nonlinear facts have been asserted.
constexpr double milliseconds_per_effort = 5000;
constexpr int refinements_per_effort = 15, least_refinements = 3;
/// A number of abstracted terms. The lemmas of a larger conflict are slow to solve, so it gets fewer rounds.
constexpr double small_conflict = 14;
constexpr double unknowns_per_effort = 300;
constexpr int most_bit_blastings = 8;  // The limit for one query.

unsigned limited(double amount) { return static_cast<unsigned>(std::clamp(amount, 1.0, 4e9)); }

}  // namespace

Solver::Solver(Session& session, std::optional<double> effort)
    : session_(session),
      solver_(effort ? z3::solver(session.context(), z3::solver::simple()) : z3::solver(session.context())),
      reals_(session),
      most_refinements_(least_refinements +
                        static_cast<int>(std::min(effort.value_or(3), 3.0) * refinements_per_effort)),
      bit_blasting_steps_(limited((effort ? *effort / 3 : bit_blasting_effort) * steps_per_second)),
      is_timed_(effort.has_value()) {
  z3::params settings = limited_to(context(), limited(effort.value_or(full_effort) * steps_per_second));
  if (effort) settings.set("timeout", limited(std::max(*effort, 0.2) * milliseconds_per_effort));
  // Z3's complete procedure for polynomials computes with algebraic numbers, and then ignores both limits and
  // interrupts. So it is enabled only for a full search with exact reals.
  if (effort) settings.set("arith.nl.nra", false);
  solver_.set(settings);
}

z3::expr Solver::constant(Type type, ir::Value value) {
  if (type == Type::Bool) return context().bool_val(value != 0);
  return type == Type::Int ? context().int_val(static_cast<std::int64_t>(value)) : reals_.constant(value);
}

z3::expr Solver::is_within(const z3::expr& value, Type type, const ir::Range& range) {
  const z3::expr yes = context().bool_val(true);
  if (type == Type::Bool) return range.is_point() ? value == constant(type, range.low) : yes;
  // The limits of the floating-point formats do not apply to exact reals.
  const double widest = session_.rounds() ? ir::infinity : binary32.largest;
  return both(range.low > -widest ? value >= constant(type, range.low) : yes,
              range.high < widest ? value <= constant(type, range.high) : yes);
}

z3::expr Solver::any_value(const ir::Variable& variable, const ir::Range& range) {
  const double largest = variable.is_single ? binary32.largest : binary64.largest;
  const ir::Range finite{std::max(range.low, -largest), std::min(range.high, largest)};
  const auto make = [&] {
    if (variable.type == Type::Bool) return session_.fresh_truth();
    if (variable.type == Type::Int) return session_.fresh(context().int_sort());
    return variable.is_whole ? reals_.from_int(session_.fresh(context().int_sort()), finite)
                             : reals_.variable(finite, variable.is_single);
  };
  z3::expr value = make();
  add(is_within(value, variable.type, finite));
  return value;
}

z3::expr Solver::name(const z3::expr& value, const ir::Variable& variable, const z3::expr& unless) {
  const ir::Range& known = reals_.bounds_of(value).range;
  const ir::Range narrow{std::max(known.low, variable.range.low), std::min(known.high, variable.range.high)};
  z3::expr made = any_value(variable, narrow.low < narrow.high ? narrow : variable.range);
  add(either(unless, made == value));
  definitions_.emplace((variable.is_whole ? made.arg(0) : made).id(), value);
  return made;
}

void Solver::add(const z3::expr& constraint) {
  if (constraint.is_true()) return;
  constraints_.push_back(constraint);
  tell(constraint);
}

/// Asserts the formula, and the facts of the abstracted terms in it. So Z3 never sees the facts about the
/// parts of a large model that are irrelevant to the query.
void Solver::tell(const z3::expr& formula) {
  solver_.add(formula);
  if (!reals_.has_unknowns()) return;
  told_.push_back(formula);
  for (std::vector pending{formula}; !pending.empty();) {
    const z3::expr term = pending.back();
    pending.pop_back();
    if (!seen_.insert(term.id()).second) continue;
    std::ranges::copy(arguments_of(term), std::back_inserter(pending));
    if (const Reals::Unknown* unknown = reals_.unknown_of(term)) {
      ++unknowns_;
      solver_.add(unknown->facts);
      pending.insert(pending.end(), {unknown->facts, unknown->exact});
    }
  }
}

std::optional<z3::model> Solver::check(const z3::expr& assumption) {
  session_.keep_to_budget();
  // Z3 does not count its arithmetic on long numbers, and each abstracted term adds some of those.
  session_.uncounted_effort += std::pow(unknowns_ / unknowns_per_effort, 2);
  z3::expr_vector assumptions(context());
  assumptions.push_back(assumption);
  const z3::check_result result = solver_.check(assumptions);
  if (result == z3::unknown) {
    session_.keep_to_budget();
    throw GivenUp{solver_.reason_unknown().find("memory") != std::string::npos ? Limit::Memory
                                                                               : Limit::Solver};
  }
  return result == z3::sat ? std::optional(solver_.get_model()) : std::nullopt;
}

std::optional<Valuation> Solver::solve(const z3::expr& query, const Acceptance& accepts) {
  session_.keep_to_budget();
  if (query.is_false()) return std::nullopt;
  const z3::expr assumption = session_.fresh_truth();
  tell(implies(assumption, query));
  constraints_.push_back(query);
  const auto forget_query = [&] {
    constraints_.pop_back();
    solver_.add(!assumption);
  };
  try {
    std::optional<Valuation> solution = refine(assumption, accepts);
    forget_query();
    return solution;
  } catch (const GivenUp&) {
    forget_query();
    throw;
  }
}

std::optional<Valuation> Solver::refine(const z3::expr& assumption, const Acceptance& accepts) {
  const auto will_do = [&](Valuation& execution) {
    return std::ranges::all_of(constraints_, [&](const z3::expr& one) { return execution.holds(one); }) ||
           (accepts && accepts(execution));
  };
  for (int round = 0;; ++round) {
    const std::optional<z3::model> model = check(assumption);
    if (!model) return std::nullopt;
    Valuation solved(*model);
    if (unknowns_ == 0 || !session_.rounds()) return solved;
    Valuation computed(*model, reals_, definitions_);
    if (will_do(computed)) return computed;

    const Conflict conflict = find_conflict(constraints_, reals_, solved, computed);
    if (tell_nonlinear_facts(conflict, solved)) {
      --round;  // This round is free: each fact is asserted only once, and is not about rounding.
      continue;
    }
    const auto size = static_cast<double>(conflict.unknowns.size());
    const int rounds =
        static_cast<int>(most_refinements_ * std::min(1.0, std::pow(small_conflict / (size + 1), 3)));
    const std::vector<z3::expr> lemmas =
        round < rounds ? find_lemmas(conflict, reals_, solved) : std::vector<z3::expr>();
    for (const z3::expr& lemma : lemmas) tell(lemma);
    if (!lemmas.empty()) continue;

    const bool may_blast = bit_blasting_steps_ > 0 && rounds > 0 && round < rounds + most_bit_blastings;
    const std::optional<BitPreciseAnswer> answer =
        may_blast ? solve_bit_precisely(conflict, reals_, solved, bit_blasting_steps_) : std::nullopt;
    if (answer && answer->lemma) {
      tell(*answer->lemma);
      continue;
    }
    if (answer) {
      Valuation mended(*model, reals_, definitions_);
      for (const auto& [variable, value] : answer->values) mended.set(variable, value);
      if (will_do(mended)) return mended;
    }
    // The queries to one solver are similar, so refinement that has failed here will probably fail again.
    if (most_refinements_ >= 2 * least_refinements) halve_refinements();
    bit_blasting_steps_ = 0;
    has_given_up_refining_ = true;
    return solved;
  }
}

bool Solver::tell_nonlinear_facts(const Conflict& conflict, Valuation& solved) {
  bool has_told = false;
  for (const Reals::Unknown* unknown : conflict.unknowns) {
    const std::optional<z3::expr>& facts = unknown->nonlinear_facts;
    if (!facts || seen_.contains(facts->id()) || solved.holds(*facts)) continue;
    tell(*facts);
    has_told = true;
  }
  if (has_told && !is_timed_) {
    solver_.set("timeout", limited(nonlinear_effort * milliseconds_per_effort));
    is_timed_ = true;
  }
  return has_told;
}

double Solver::spent() const {
  const z3::stats counts = solver_.statistics();
  for (unsigned i = 0; i < counts.size(); ++i) {
    if (counts.key(i) == "rlimit count")
      return session_.uncounted_effort +
             (counts.is_uint(i) ? counts.uint_value(i) : counts.double_value(i)) / steps_per_second;
  }
  return session_.uncounted_effort;
}

}  // namespace assay::smt
