#include "kernel/smt/bit_blasting.h"

#include <algorithm>
#include <bit>

namespace assay::smt {
namespace {

using AbstractedTermKind = RealEncoder::AbstractedTerm::Kind;

/// The limit is low because one multiplier alone has about 10,000 gates.
constexpr std::size_t max_abstracted_terms = 12;

/// Translates terms of real arithmetic into the floating-point theory. Of each if-then-else, it translates
/// only the branch that the solution takes.
class FloatTheoryTranslator {
 public:
  FloatTheoryTranslator(RealEncoder& reals, TermValuation& solved)
      : formulas(reals.session().context()),
        premises(reals.session().context()),
        reals_(reals),
        context_(reals.session().context()),
        solved_(solved),
        to_nearest_(context_, Z3_mk_fpa_rne(context_)) {}

  /// Skips a literal about ints. That only weakens the formula, so an unsat answer stays sound.
  void add(const z3::expr& literal) {
    const z3::expr comparison = literal.is_not() ? literal.arg(0) : literal;
    if (comparison.num_args() != 2 || !comparison.arg(0).is_real()) return;
    const std::optional<z3::expr> a = translate(comparison.arg(0));
    const std::optional<z3::expr> b = translate(comparison.arg(1));
    if (!a || !b) return;
    const z3::expr truth = compare(comparison.decl().decl_kind(), *a, *b);
    formulas.push_back(literal.is_not() ? !truth : truth);
    premises.push_back(literal);
  }

  z3::expr_vector formulas;
  /// Whenever these hold in real arithmetic, `formulas` hold of the floating-point counterparts.
  z3::expr_vector premises;
  std::vector<std::pair<z3::expr, z3::expr>> variables;  ///< Each real variable with its bit vector.

 private:
  z3::expr wrap(Z3_ast ast) const {
    context_.check_error();
    return {context_, ast};
  }

  z3::expr converted(const z3::expr& number, const z3::sort& sort) const {
    return wrap(Z3_mk_fpa_to_fp_float(context_, to_nearest_, number, sort));
  }

  z3::expr compare(Z3_decl_kind relation, const z3::expr& a, const z3::expr& b) const {
    switch (relation) {
      case Z3_OP_LT: return wrap(Z3_mk_fpa_lt(context_, a, b));
      case Z3_OP_LE: return wrap(Z3_mk_fpa_leq(context_, a, b));
      case Z3_OP_GT: return wrap(Z3_mk_fpa_gt(context_, a, b));
      case Z3_OP_GE: return wrap(Z3_mk_fpa_geq(context_, a, b));
      case Z3_OP_EQ: return wrap(Z3_mk_fpa_eq(context_, a, b));
      default: return !wrap(Z3_mk_fpa_eq(context_, a, b));
    }
  }

  std::optional<z3::expr> translate(const z3::expr& term) {
    if (const auto known = cache_.find(term.id()); known != cache_.end()) return known->second;
    const std::optional<z3::expr> number = translate_uncached(term);
    return cache_.emplace(term.id(), number).first->second;
  }

  std::optional<z3::expr> translate_uncached(const z3::expr& term) {
    const Z3_decl_kind op = term.decl().decl_kind();
    if (term.is_ite()) {
      const bool is_taken = solved_.holds(term.arg(0));
      premises.push_back(is_taken ? term.arg(0) : !term.arg(0));
      return translate(term.arg(is_taken ? 1 : 2));
    }
    if (term.is_numeral() || op == Z3_OP_TO_REAL) return fix_to_solved_value(term);
    if (!reals_.is_encoded(term)) return std::nullopt;
    if (reals_.find_abstracted(term) != nullptr) return require_finite(term, variable(term), binary64);
    // RealEncoder writes a rounded operation as a sum whose second operand is a constant for the error.
    const RealEncoder::AbstractedTerm* error =
        op == Z3_OP_ADD ? reals_.find_abstracted(term.arg(1)) : nullptr;
    if (error == nullptr || error->kind != AbstractedTermKind::Rounded)
      return require_finite(term, operation(term), binary64);
    if (error->format == &binary64) return require_finite(term, operation(error->exact), binary64);
    const std::optional<z3::expr> wide = translate(error->exact);
    if (!wide) return std::nullopt;
    return require_finite(term, converted(converted(*wide, context_.fpa_sort<32>()), context_.fpa_sort<64>()),
                          binary32);
  }

  /// Translates a numeral, or an int that is converted to a real, as the value that it has in the solution.
  std::optional<z3::expr> fix_to_solved_value(const z3::expr& term) {
    const ir::Value value = solved_[term];
    if (!std::isfinite(value) || solved_.exact(term) != value) return std::nullopt;
    if (!term.is_numeral()) premises.push_back(term == reals_.constant(value));
    return from_bits(context_.bv_val(std::bit_cast<std::uint64_t>(value), 64));
  }

  z3::expr from_bits(const z3::expr& bits) const {
    const bool is_single = bits.get_sort().bv_size() == 32;
    const z3::expr number = wrap(
        Z3_mk_fpa_to_fp_bv(context_, bits, is_single ? context_.fpa_sort<32>() : context_.fpa_sort<64>()));
    return is_single ? converted(number, context_.fpa_sort<64>()) : number;
  }

  z3::expr variable(const z3::expr& term) {
    const unsigned width = reals_.find_abstracted(term)->format == &binary32 ? 32 : 64;
    return from_bits(variables.emplace_back(term, reals_.session().fresh(context_.bv_sort(width))).second);
  }

  std::optional<z3::expr> operation(const z3::expr& exact) {
    const std::optional<z3::expr> a = translate(exact.arg(0));
    const std::optional<z3::expr> b = translate(exact.arg(exact.num_args() - 1));
    if (!a || !b) return std::nullopt;
    switch (exact.decl().decl_kind()) {
      case Z3_OP_UMINUS: return wrap(Z3_mk_fpa_neg(context_, *a));
      case Z3_OP_ADD: return wrap(Z3_mk_fpa_add(context_, to_nearest_, *a, *b));
      case Z3_OP_SUB: return wrap(Z3_mk_fpa_sub(context_, to_nearest_, *a, *b));
      case Z3_OP_MUL: return wrap(Z3_mk_fpa_mul(context_, to_nearest_, *a, *b));
      case Z3_OP_DIV:
        premises.push_back(exact.arg(1) != 0);
        return wrap(Z3_mk_fpa_div(context_, to_nearest_, *a, *b));
      default: return std::nullopt;
    }
  }

  /// The real encoding and the floating-point theory differ after an overflow, so the premises exclude one.
  std::optional<z3::expr> require_finite(const z3::expr& term, const std::optional<z3::expr>& number,
                                         const BinaryFormat& format) {
    if (!number) return std::nullopt;
    premises.push_back(negation(reals_.overflows(term, format)));
    formulas.push_back(!wrap(Z3_mk_fpa_is_infinite(context_, *number)) &&
                       !wrap(Z3_mk_fpa_is_nan(context_, *number)));
    return number;
  }

  RealEncoder& reals_;
  z3::context& context_;
  TermValuation& solved_;
  z3::expr to_nearest_;
  std::unordered_map<unsigned, std::optional<z3::expr>> cache_;
};

ir::Value float_from_model(const z3::model& model, const z3::expr& bits) {
  const std::uint64_t pattern = model.eval(bits, true).get_numeral_uint64();
  if (bits.get_sort().bv_size() == 64) return std::bit_cast<double>(pattern);
  return std::bit_cast<float>(static_cast<std::uint32_t>(pattern));
}

}  // namespace

std::optional<BitPreciseAnswer> solve_bit_precisely(const RoundingConflict& conflict, RealEncoder& reals,
                                                    TermValuation& solved, unsigned steps) {
  const auto is_function = [](const RealEncoder::AbstractedTerm* abstracted) {
    return abstracted->kind == AbstractedTermKind::Uninterpreted;
  };
  if (conflict.abstracted_terms.size() > max_abstracted_terms ||
      std::ranges::any_of(conflict.abstracted_terms, is_function))
    return std::nullopt;
  FloatTheoryTranslator translator(reals, solved);
  for (const z3::expr& literal : conflict.literals) translator.add(literal);
  const z3::expr premises = mk_and(translator.premises);
  if (!solved.holds(premises)) return std::nullopt;

  z3::context& context = reals.session().context();
  const auto tactic = [&](const char* name) { return z3::tactic(context, name); };
  z3::solver solver =
      (tactic("simplify") & tactic("fpa2bv") & tactic("simplify") & tactic("bit-blast") & tactic("sat"))
          .mk_solver();
  solver.set(rlimit_params(context, steps));
  solver.add(translator.formulas);
  const z3::check_result result = solver.check();
  if (result == z3::unknown) return std::nullopt;
  if (result == z3::unsat) return BitPreciseAnswer{!premises};
  BitPreciseAnswer answer;
  const z3::model model = solver.get_model();
  for (const auto& [variable, bits] : translator.variables) {
    const ir::Value value = float_from_model(model, bits);
    if (std::isfinite(value)) answer.values.emplace_back(variable, value);
  }
  return answer;
}

}  // namespace assay::smt
