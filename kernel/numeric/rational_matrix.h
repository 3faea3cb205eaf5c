#pragma once

#include <gmpxx.h>

#include <exception>
#include <map>
#include <vector>

/// What the parts of an exact verdict share (see exact_verdict.h). Only sources of this folder include it.
namespace assay::numeric::rational {

using Rational = mpq_class;
using Values = std::vector<Rational>;

struct GivesUp : std::exception {};

inline void require(bool condition) {
  if (!condition) throw GivesUp();
}

/// Counts work in units of about a nanosecond.
class WorkLimit {
 public:
  static constexpr double limit = 5e8;

  void spend(double work) { require((spent_ += work) < limit); }
  /// Adds a product to a sum. The time for that grows with the length of the numbers.
  void add_product(Rational& sum, const Rational& a, const Rational& b) {
    sum += a * b;
    const auto words = static_cast<double>(mpz_size(sum.get_num_mpz_t()) + mpz_size(sum.get_den_mpz_t()));
    spend(words * (150 + words));
  }

 private:
  double spent_ = 0;
};

/// The expected reward of one choice, and the probability of each successor.
struct Row {
  Rational reward;
  std::map<std::size_t, Rational> entries;
};

/// The rows of each state. State 0 is the initial one, and a terminal state has none.
using Matrix = std::vector<std::vector<Row>>;

}  // namespace assay::numeric::rational
