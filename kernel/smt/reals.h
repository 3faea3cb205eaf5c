#pragma once

#include <unordered_map>
#include <variant>

#include "kernel/smt/binary_format.h"
#include "kernel/smt/session.h"

namespace assay::smt {

/// The finite reals of a model, as terms of real arithmetic.
///
/// A rounded operation is its exact result plus an unknown error, which at first is only bounded. So the
/// terms admit every floating-point execution, and some more. Solver tells Z3 more of an error when a
/// solution has the wrong one. An operation that is known to be exact has no error, and with exact arithmetic
/// none has.
///
/// Terms go on after an overflow or a fault, and in branches that are not taken. What is said of them must
/// not exclude those runs. So each term stands for a number of `binary64`, which has no largest one, and a
/// term's bounds follow from its structure alone, never from the declared range of a variable that holds it.
class Reals {
 public:
  using Function = std::variant<ir::UnaryOp, ir::BinaryOp>;

  /// A number that real arithmetic does not define.
  struct Unknown {
    enum class Kind : std::uint8_t {
      Variable,  ///< Z3 does not know that it is a floating-point number.
      Rounded,   ///< The nearest to `exact`.
      Applied,   ///< The value of a function for which Z3 has no theory.
    };

    Kind kind;
    z3::expr result;
    z3::expr exact;  ///< The result itself, unless that is Rounded.
    const BinaryFormat* format;
    z3::expr facts;  ///< What Z3 is told from the start.
    Function function;
    std::vector<z3::expr> operands;
    /// Z3 is told these only once a solution breaks them, since it is far quicker with linear facts alone.
    std::optional<z3::expr> nonlinear_facts;
    bool is_scaling = false;  ///< By a power of two, so only an underflow rounds.

    /// A rounded result is the sum of this term, which may be the exact one, and of a constant.
    z3::expr approximation() const { return result.arg(0); }
    z3::expr error() const { return eq(approximation(), exact) ? result.arg(1) : result - exact; }
  };

  /// What holds of a term in every solution.
  struct Bounds {
    ir::Range range;
    ir::Value grain = 0;  ///< A power of two that divides it, or 0.
    bool is_single = false;
  };

  explicit Reals(Session& session) : session_(session), context_(session.context()) {}

  Session& session() const { return session_; }

  /// With exact arithmetic, this is the shortest decimal that rounds to the value.
  z3::expr constant(ir::Value value);
  /// Whoever asks must tell Z3 the range.
  z3::expr variable(const ir::Range& range, bool is_single);
  /// The int must be in the range in every solution.
  z3::expr from_int(const z3::expr& integer, const ir::Range& range);
  /// Adds to a count of ticks, which no execution takes as far as rounding.
  z3::expr count_on(const z3::expr& count, const z3::expr& more);

  z3::expr negated(const z3::expr& a);
  z3::expr absolute(const z3::expr& a);
  z3::expr minimum(const z3::expr& a, const z3::expr& b);
  z3::expr maximum(const z3::expr& a, const z3::expr& b);
  /// Add, Subtract, Multiply or Divide.
  z3::expr compute(ir::BinaryOp op, const z3::expr& a, const z3::expr& b);
  z3::expr single(const z3::expr& a);
  /// A root, a power, a logarithm, an exponential or a trigonometric function.
  z3::expr apply(Function function, const std::vector<z3::expr>& operands);

  z3::expr is_past(const z3::expr& a, ir::Value size);
  z3::expr overflows(const z3::expr& a, const BinaryFormat& format);

  const Bounds& bounds_of(const z3::expr& term);
  /// Whether it is the result of one of the operations above, or has been an operand.
  bool is_number(const z3::expr& term) const { return bounds_.contains(term.id()); }
  /// By its variable, the constant in its sum or its application. Null for any other term.
  const Unknown* unknown_of(const z3::expr& term) const;
  bool has_unknowns() const { return !unknowns_.empty(); }

 private:
  z3::expr bounded(const z3::expr& term, const Bounds& bounds);
  z3::expr rounded(Unknown unknown, const Bounds& bounds);
  std::optional<z3::expr> with_short_factor(const Unknown& unknown);
  z3::expr is_in(const z3::expr& term, const ir::Range& range);
  z3::expr polynomial_facts_of(Function function, const std::vector<z3::expr>& operands,
                               const z3::expr& result);

  Session& session_;
  z3::context& context_;
  // All by the ids of terms, which they keep alive.
  std::unordered_map<unsigned, std::pair<z3::expr, Bounds>> bounds_;
  std::unordered_map<unsigned, Unknown> unknowns_;
  std::unordered_map<std::uint64_t, z3::expr> roundings_;  // By the exact term and the precision.
};

/// What the interpreter computes.
ir::Value compute(Reals::Function function, const std::vector<ir::Value>& operands);

/// Z3 is slow with numbers of a thousand bits. So until it matters, it is told that underflow may begin here.
inline constexpr int coarse_exponent = -120;

/// The standard model of rounding: the error is at most half a unit in the last place, and the sign is kept.
/// The exponent is that of the format's smallest number, or a larger one.
z3::expr relative_error_bound(const Reals::Unknown& rounded, int least_exponent);

}  // namespace assay::smt
