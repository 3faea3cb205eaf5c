#pragma once

#include <unordered_map>
#include <variant>

#include "kernel/smt/binary_format.h"
#include "kernel/smt/z3_session.h"

/// Encodes floating-point arithmetic in real arithmetic, as an over-approximation with bounded rounding
/// errors.
namespace assay::smt {

/// Builds the Z3 terms for a model's finite reals.
///
/// A rounded operation is its exact result plus an unknown error, which at first is only bounded. So the
/// terms allow every floating-point execution, and also some spurious ones. FloatingPointSolver adds lemmas
/// about an error when a solution gets it wrong. An operation that is known to be exact has no error term,
/// and with exact arithmetic no operation has one.
///
/// Terms also have values after an overflow or a *fault* (a run-time error of the model), and in branches
/// that are not taken. The facts about them must not exclude those runs. So each term stands for a `binary64`
/// number with an unlimited exponent. Its bounds follow only from its structure, and never from the declared
/// range of a variable that holds it.
class RealEncoder {
 public:
  using RealFunction = std::variant<ir::UnaryOp, ir::BinaryOp>;

  /// A term whose value real arithmetic cannot define exactly, so that it is abstracted.
  struct AbstractedTerm {
    enum class Kind : std::uint8_t {
      Variable,       ///< A free variable. Z3 does not know that it is a floating-point number.
      Rounded,        ///< The floating-point number nearest to `exact`.
      Uninterpreted,  ///< An application of a function for which Z3 has no theory.
    };

    Kind kind;
    z3::expr result;
    z3::expr exact;  ///< The value before rounding. It equals `result` unless the kind is Rounded.
    const BinaryFormat* format;
    z3::expr facts;  ///< Constraints that bound the result. They are asserted as soon as the term is used.
    RealFunction function;
    std::vector<z3::expr> operands;
    /// These are asserted only when a solution violates them, because Z3 is much faster with only linear
    /// facts.
    std::optional<z3::expr> nonlinear_facts;
    bool is_scaling = false;  ///< It scales by a power of two, so it rounds only on underflow.

    /// A rounded result is the sum of this term, which may be `exact`, and a fresh Z3 constant.
    z3::expr approximation() const { return result.arg(0); }
    z3::expr error() const { return eq(approximation(), exact) ? result.arg(1) : result - exact; }
  };

  /// What is known about a term in every solution.
  struct TermBounds {
    ir::Range range;
    ir::Value granularity = 0;  ///< A power of two that divides the value, or 0 if none is known.
    bool is_single_precision = false;
  };

  explicit RealEncoder(Z3Session& session) : session_(session), context_(session.context()) {}

  Z3Session& session() const { return session_; }

  /// With exact arithmetic, the constant is the shortest decimal that rounds to the value.
  z3::expr constant(ir::Value value);
  /// The caller must assert that the variable is in the range.
  z3::expr variable(const ir::Range& range, bool is_single);
  /// The int must be within the range in every solution.
  z3::expr from_int(const z3::expr& integer, const ir::Range& range);
  /// Adds to a *tick counter*: a real that counts steps, and so holds only integers. This is exact, because
  /// no execution runs long enough for the counter to round.
  z3::expr add_ticks(const z3::expr& count, const z3::expr& more);

  z3::expr negated(const z3::expr& a);
  z3::expr absolute(const z3::expr& a);
  z3::expr minimum(const z3::expr& a, const z3::expr& b);
  z3::expr maximum(const z3::expr& a, const z3::expr& b);
  /// The operator must be Add, Subtract, Multiply or Divide.
  z3::expr compute(ir::BinaryOp op, const z3::expr& a, const z3::expr& b);
  z3::expr to_single(const z3::expr& a);
  /// Applies a root, a power, a logarithm, an exponential or a trigonometric function.
  z3::expr apply(RealFunction function, const std::vector<z3::expr>& operands);

  z3::expr magnitude_exceeds(const z3::expr& a, ir::Value size);
  z3::expr overflows(const z3::expr& a, const BinaryFormat& format);

  const TermBounds& bounds_of(const z3::expr& term);
  /// Whether the term is the result of one of the operations above, or has been an operand of one.
  bool is_encoded(const z3::expr& term) const { return bounds_.contains(term.id()); }
  /// Looks up an abstracted term by its variable, its rounding constant or its function application. Returns
  /// null for any other term.
  const AbstractedTerm* find_abstracted(const z3::expr& term) const;
  bool has_abstracted_terms() const { return !abstracted_terms_.empty(); }

 private:
  z3::expr record_bounds(const z3::expr& term, const TermBounds& bounds);
  z3::expr rounded(AbstractedTerm abstracted, const TermBounds& bounds);
  std::optional<z3::expr> with_short_factor(const AbstractedTerm& abstracted);
  z3::expr is_in(const z3::expr& term, const ir::Range& range);
  z3::expr polynomial_facts_of(RealFunction function, const std::vector<z3::expr>& operands,
                               const z3::expr& result);

  Z3Session& session_;
  z3::context& context_;
  // These maps are keyed by term ids. They keep the terms alive, so that Z3 does not reuse the ids.
  std::unordered_map<unsigned, std::pair<z3::expr, TermBounds>> bounds_;
  std::unordered_map<unsigned, AbstractedTerm> abstracted_terms_;
  // Keyed by the exact term and the precision.
  std::unordered_map<std::uint64_t, z3::expr> roundings_;
};

/// Evaluates the function as the interpreter does.
ir::Value compute(RealEncoder::RealFunction function, const std::vector<ir::Value>& operands);

/// Z3 is slow with numbers of a thousand bits. So the first error bounds assume that underflow may begin at
/// this exponent, and the true exponent is used only when it matters.
inline constexpr int coarse_exponent = -120;

/// The standard model of rounding: the error is at most half a unit in the last place, and the sign is kept.
/// `min_exponent` must be at least the exponent of the format's smallest number.
z3::expr relative_error_bound(const RealEncoder::AbstractedTerm& rounded, int min_exponent);

}  // namespace assay::smt
