#include "kernel/smt/floating_point_solver.h"

#include <algorithm>

#include "kernel/smt/bit_blasting.h"
#include "kernel/smt/rounding_lemmas.h"

namespace assay::smt {
namespace {

using ir::Type;
using logic::SearchLimit;

// Limits are given in Z3's resource units, so that a query gives up at the same point on any machine.
constexpr double steps_per_second = 3e6;
constexpr double full_effort = 66, bit_blasting_effort = 5, nonlinear_effort = 6;
/// Z3's resource count omits some of its work on polynomials. So a timeout backs up the count when there is
/// an effort limit, and also once nonlinear facts have been asserted.
constexpr double milliseconds_per_effort = 5000;
constexpr int refinements_per_effort = 15, min_refinements = 3;
/// A number of abstracted terms. The lemmas of a larger conflict are slow to solve, so it gets fewer rounds.
constexpr double small_conflict = 14;
constexpr double abstracted_terms_per_effort = 300;
constexpr int max_bit_blastings = 8;  // The limit for one query.

unsigned clamp_limit(double amount) { return static_cast<unsigned>(std::clamp(amount, 1.0, 4e9)); }

}  // namespace

FloatingPointSolver::FloatingPointSolver(Z3Session& session, std::optional<double> effort)
    : session_(session),
      solver_(effort ? z3::solver(session.context(), z3::solver::simple()) : z3::solver(session.context())),
      reals_(session),
      max_refinements_(min_refinements +
                       static_cast<int>(std::min(effort.value_or(3), 3.0) * refinements_per_effort)),
      bit_blasting_steps_(clamp_limit((effort ? *effort / 3 : bit_blasting_effort) * steps_per_second)),
      has_timeout_(effort.has_value()) {
  z3::params settings =
      rlimit_params(context(), clamp_limit(effort.value_or(full_effort) * steps_per_second));
  if (effort) settings.set("timeout", clamp_limit(std::max(*effort, 0.2) * milliseconds_per_effort));
  // Z3's complete procedure for polynomials computes with algebraic numbers, and then ignores both limits and
  // interrupts. So it is enabled only for a full search with exact reals.
  if (effort) settings.set("arith.nl.nra", false);
  solver_.set(settings);
}

z3::expr FloatingPointSolver::constant(Type type, ir::Value value) {
  if (type == Type::Bool) return context().bool_val(value != 0);
  return type == Type::Int ? context().int_val(static_cast<std::int64_t>(value)) : reals_.constant(value);
}

z3::expr FloatingPointSolver::is_within(const z3::expr& value, Type type, const ir::Range& range) {
  const z3::expr yes = context().bool_val(true);
  if (type == Type::Bool) return range.is_point() ? value == constant(type, range.low) : yes;
  // The limits of the floating-point formats do not apply to exact reals.
  const double widest = session_.uses_floating_point() ? ir::infinity : binary32.largest;
  return both(range.low > -widest ? value >= constant(type, range.low) : yes,
              range.high < widest ? value <= constant(type, range.high) : yes);
}

z3::expr FloatingPointSolver::any_value(const ir::Variable& variable, const ir::Range& range) {
  const double largest = variable.is_single_precision ? binary32.largest : binary64.largest;
  const ir::Range finite{std::max(range.low, -largest), std::min(range.high, largest)};
  const auto make = [&] {
    if (variable.type == Type::Bool) return session_.fresh_bool();
    if (variable.type == Type::Int) return session_.fresh(context().int_sort());
    return variable.is_integral ? reals_.from_int(session_.fresh(context().int_sort()), finite)
                                : reals_.variable(finite, variable.is_single_precision);
  };
  z3::expr value = make();
  add(is_within(value, variable.type, finite));
  return value;
}

z3::expr FloatingPointSolver::define_constant(const z3::expr& value, const ir::Variable& variable,
                                              const z3::expr& unless) {
  const ir::Range& known = reals_.bounds_of(value).range;
  const ir::Range narrow{std::max(known.low, variable.range.low), std::min(known.high, variable.range.high)};
  z3::expr made = any_value(variable, narrow.low < narrow.high ? narrow : variable.range);
  add(either(unless, made == value));
  definitions_.emplace((variable.is_integral ? made.arg(0) : made).id(), value);
  return made;
}

void FloatingPointSolver::add(const z3::expr& constraint) {
  if (constraint.is_true()) return;
  constraints_.push_back(constraint);
  assert_with_facts(constraint);
}

/// Asserts the formula, and the facts of the abstracted terms in it. So Z3 never sees the facts about the
/// parts of a large model that are irrelevant to the query.
void FloatingPointSolver::assert_with_facts(const z3::expr& formula) {
  solver_.add(formula);
  if (!reals_.has_abstracted_terms()) return;
  asserted_.push_back(formula);
  for (std::vector pending{formula}; !pending.empty();) {
    const z3::expr term = pending.back();
    pending.pop_back();
    if (!seen_.insert(term.id()).second) continue;
    std::ranges::copy(arguments_of(term), std::back_inserter(pending));
    if (const RealEncoder::AbstractedTerm* abstracted = reals_.find_abstracted(term)) {
      ++abstracted_count_;
      solver_.add(abstracted->facts);
      pending.insert(pending.end(), {abstracted->facts, abstracted->exact});
    }
  }
}

std::optional<z3::model> FloatingPointSolver::check(const z3::expr& assumption) {
  session_.check_budget();
  // Z3 does not count its arithmetic on long numbers, and each abstracted term adds some of those.
  session_.uncounted_effort += std::pow(abstracted_count_ / abstracted_terms_per_effort, 2);
  z3::expr_vector assumptions(context());
  assumptions.push_back(assumption);
  const z3::check_result result = solver_.check(assumptions);
  if (result == z3::unknown) {
    session_.check_budget();
    throw SolverGaveUp{solver_.reason_unknown().find("memory") != std::string::npos ? SearchLimit::Memory
                                                                                    : SearchLimit::Solver};
  }
  return result == z3::sat ? std::optional(solver_.get_model()) : std::nullopt;
}

std::optional<TermValuation> FloatingPointSolver::solve(const z3::expr& query,
                                                        const AcceptCallback& accepts) {
  session_.check_budget();
  if (query.is_false()) return std::nullopt;
  // The query is guarded by an activation literal, so that it can be withdrawn while the lemmas are kept.
  const z3::expr assumption = session_.fresh_bool();
  assert_with_facts(implies(assumption, query));
  constraints_.push_back(query);
  const auto forget_query = [&] {
    constraints_.pop_back();
    solver_.add(!assumption);
  };
  try {
    std::optional<TermValuation> solution = refine(assumption, accepts);
    forget_query();
    return solution;
  } catch (const SolverGaveUp&) {
    forget_query();
    throw;
  }
}

std::optional<TermValuation> FloatingPointSolver::refine(const z3::expr& assumption,
                                                         const AcceptCallback& accepts) {
  const auto is_acceptable = [&](TermValuation& execution) {
    return std::ranges::all_of(constraints_, [&](const z3::expr& one) { return execution.holds(one); }) ||
           (accepts && accepts(execution));
  };
  for (int round = 0;; ++round) {
    const std::optional<z3::model> model = check(assumption);
    if (!model) return std::nullopt;
    TermValuation solved(*model);
    if (abstracted_count_ == 0 || !session_.uses_floating_point()) return solved;
    TermValuation computed(*model, reals_, definitions_);
    if (is_acceptable(computed)) return computed;

    const RoundingConflict conflict = find_conflict(constraints_, reals_, solved, computed);
    if (assert_nonlinear_facts(conflict, solved)) {
      --round;  // This round is free: each fact is asserted only once, and is not about rounding.
      continue;
    }
    const auto size = static_cast<double>(conflict.abstracted_terms.size());
    // A large conflict gets fewer rounds of lemmas.
    const int rounds =
        static_cast<int>(max_refinements_ * std::min(1.0, std::pow(small_conflict / (size + 1), 3)));
    const std::vector<z3::expr> lemmas =
        round < rounds ? find_lemmas(conflict, reals_, solved) : std::vector<z3::expr>();
    for (const z3::expr& lemma : lemmas) assert_with_facts(lemma);
    if (!lemmas.empty()) continue;

    const bool may_blast = bit_blasting_steps_ > 0 && rounds > 0 && round < rounds + max_bit_blastings;
    const std::optional<BitPreciseAnswer> answer =
        may_blast ? solve_bit_precisely(conflict, reals_, solved, bit_blasting_steps_) : std::nullopt;
    if (answer && answer->lemma) {
      assert_with_facts(*answer->lemma);
      continue;
    }
    if (answer) {
      TermValuation repaired(*model, reals_, definitions_);
      for (const auto& [variable, value] : answer->values) repaired.set(variable, value);
      if (is_acceptable(repaired)) return repaired;
    }
    // The queries to one solver are similar, so refinement that has failed here will probably fail again.
    if (max_refinements_ >= 2 * min_refinements) halve_refinements();
    bit_blasting_steps_ = 0;
    has_given_up_refining_ = true;
    return solved;
  }
}

bool FloatingPointSolver::assert_nonlinear_facts(const RoundingConflict& conflict, TermValuation& solved) {
  bool has_asserted = false;
  for (const RealEncoder::AbstractedTerm* abstracted : conflict.abstracted_terms) {
    const std::optional<z3::expr>& facts = abstracted->nonlinear_facts;
    if (!facts || seen_.contains(facts->id()) || solved.holds(*facts)) continue;
    assert_with_facts(*facts);
    has_asserted = true;
  }
  if (has_asserted && !has_timeout_) {
    solver_.set("timeout", clamp_limit(nonlinear_effort * milliseconds_per_effort));
    has_timeout_ = true;
  }
  return has_asserted;
}

double FloatingPointSolver::spent() const {
  const z3::stats counts = solver_.statistics();
  for (unsigned i = 0; i < counts.size(); ++i) {
    if (counts.key(i) == "rlimit count")
      return session_.uncounted_effort +
             (counts.is_uint(i) ? counts.uint_value(i) : counts.double_value(i)) / steps_per_second;
  }
  return session_.uncounted_effort;
}

}  // namespace assay::smt
