#include "kernel/smt/valuation.h"

#include <algorithm>

namespace assay::smt {
namespace {

using ArgumentValues = std::vector<const mpq_class*>;
using AbstractedTermKind = RealEncoder::AbstractedTerm::Kind;

mpq_class rational_of(const z3::expr& numeral) {
  return mpq_class(Z3_get_numeral_string(numeral.ctx(), numeral), 10);
}

mpq_class round_down(const mpq_class& real) {
  mpz_class whole;
  mpz_fdiv_q(whole.get_mpz_t(), real.get_num_mpz_t(), real.get_den_mpz_t());
  return whole;
}

/// Z3's integer division is Euclidean: the remainder is never negative.
mpq_class euclidean_quotient(const mpq_class& a, const mpq_class& b) {
  return sgn(b) * round_down(a / abs(b));
}

mpq_class fold(const ArgumentValues& arguments, const auto& combine) {
  mpq_class result = *arguments.front();
  for (const mpq_class* argument : std::span(arguments).subspan(1)) result = combine(result, *argument);
  return result;
}

std::optional<bool> truth_of(Z3_decl_kind op, const ArgumentValues& arguments) {
  const auto is_true = [](const mpq_class* truth) { return *truth != 0; };
  switch (op) {
    case Z3_OP_TRUE: return true;
    case Z3_OP_FALSE: return false;
    case Z3_OP_NOT: return !is_true(arguments[0]);
    case Z3_OP_AND: return std::ranges::all_of(arguments, is_true);
    case Z3_OP_OR: return std::ranges::any_of(arguments, is_true);
    case Z3_OP_IMPLIES: return !is_true(arguments[0]) || is_true(arguments[1]);
    case Z3_OP_EQ: return *arguments[0] == *arguments[1];
    case Z3_OP_DISTINCT:
      return arguments.size() == 2 ? std::optional(*arguments[0] != *arguments[1]) : std::nullopt;
    case Z3_OP_LT: return *arguments[0] < *arguments[1];
    case Z3_OP_LE: return *arguments[0] <= *arguments[1];
    case Z3_OP_GT: return *arguments[0] > *arguments[1];
    case Z3_OP_GE: return *arguments[0] >= *arguments[1];
    default: return std::nullopt;
  }
}

/// Returns nothing where SMT-LIB leaves the value to the solution, as for a constant or a division by zero.
std::optional<mpq_class> value_of(Z3_decl_kind op, const ArgumentValues& arguments) {
  if (const std::optional<bool> truth = truth_of(op, arguments)) return mpq_class(*truth ? 1 : 0);
  if ((op == Z3_OP_DIV || op == Z3_OP_IDIV || op == Z3_OP_MOD) && *arguments[1] == 0) return std::nullopt;
  switch (op) {
    case Z3_OP_ITE: return *arguments[*arguments[0] != 0 ? 1 : 2];
    case Z3_OP_ADD: return fold(arguments, std::plus<>());
    case Z3_OP_SUB: return fold(arguments, std::minus<>());
    case Z3_OP_MUL: return fold(arguments, std::multiplies<>());
    case Z3_OP_DIV: return fold(arguments, std::divides<>());
    case Z3_OP_IDIV: return euclidean_quotient(*arguments[0], *arguments[1]);
    case Z3_OP_MOD: return *arguments[0] - *arguments[1] * euclidean_quotient(*arguments[0], *arguments[1]);
    case Z3_OP_UMINUS: return -*arguments[0];
    case Z3_OP_TO_REAL: return *arguments[0];
    case Z3_OP_TO_INT: return round_down(*arguments[0]);
    default: return std::nullopt;
  }
}

}  // namespace

std::vector<z3::expr> arguments_of(const z3::expr& term) {
  std::vector<z3::expr> arguments;
  const unsigned count = term.is_app() ? term.num_args() : 0;
  arguments.reserve(count);
  for (unsigned i = 0; i < count; ++i) arguments.push_back(term.arg(i));
  return arguments;
}

/// This uses an explicit stack, because a term can be as deep as its model is long.
const mpq_class& TermValuation::exact(const z3::expr& term) {
  for (std::vector pending{term}; !pending.empty();) {
    const z3::expr next = pending.back();
    const std::size_t waiting = pending.size();
    if (!values_.contains(next.id())) {
      ArgumentValues known;
      for (const z3::expr& dependency : dependencies_of(next)) {
        if (const auto value = values_.find(dependency.id()); value != values_.end()) {
          known.push_back(&value->second.second);
        } else {
          pending.push_back(dependency);
        }
      }
      if (pending.size() > waiting) continue;
      set(next, evaluate(next, known));
    }
    pending.pop_back();
  }
  return values_.at(term.id()).second;
}

std::vector<z3::expr> TermValuation::dependencies_of(const z3::expr& term) const {
  if (reals_ == nullptr) return arguments_of(term);
  if (const auto defined = definitions_->find(term.id()); defined != definitions_->end())
    return {defined->second};
  const RealEncoder::AbstractedTerm* abstracted = reals_->find_abstracted(term);
  return abstracted != nullptr && abstracted->kind == AbstractedTermKind::Rounded
             ? std::vector{abstracted->exact, abstracted->approximation()}
             : arguments_of(term);
}

mpq_class TermValuation::evaluate(const z3::expr& term, const ArgumentValues& dependencies) const {
  if (term.is_numeral()) return rational_of(term);
  if (reals_ != nullptr && reals_->find_abstracted(term) != nullptr)
    return compute_abstracted(term, dependencies);
  if (reals_ != nullptr && definitions_->contains(term.id())) return *dependencies.front();
  const std::optional<mpq_class> value =
      term.is_app() ? value_of(term.decl().decl_kind(), dependencies) : std::nullopt;
  return value ? *value : model_value(term);
}

/// Computes in floating point a term that Z3 knows only approximately; see RealEncoder::AbstractedTerm. For a
/// rounded operation, `term` is the constant that is added to the approximation to give the rounded result.
mpq_class TermValuation::compute_abstracted(const z3::expr& term, const ArgumentValues& dependencies) const {
  const RealEncoder::AbstractedTerm& abstracted = *reals_->find_abstracted(term);
  if (abstracted.kind == AbstractedTermKind::Rounded)
    return abstracted.format->nearest(*dependencies.front()) - *dependencies.back();
  if (abstracted.kind == AbstractedTermKind::Uninterpreted) {
    const ir::Value value =
        compute(abstracted.function, {to_double(*dependencies.front()), to_double(*dependencies.back())});
    return std::isfinite(value) ? mpq_class(value) : model_value(term);
  }
  // After a run-time error of the model, the term that defines a variable may be outside the variable's
  // range.
  const ir::Range& range = reals_->bounds_of(term).range;
  const mpq_class value = dependencies.empty() ? model_value(term) : *dependencies.front();
  return abstracted.format->nearest(std::clamp(to_double(value), range.low, range.high));
}

mpq_class TermValuation::model_value(const z3::expr& term) const {
  constexpr unsigned digits = 60;
  const z3::expr value = model_.eval(term, true);
  if (value.is_algebraic()) return rational_of(value.algebraic_lower(digits));
  if (value.is_numeral()) return rational_of(value);
  return value.is_true() ? 1 : 0;
}

}  // namespace assay::smt
