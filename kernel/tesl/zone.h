#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernel/tesl/codec.h"

/// Zones over points in time, represented as difference bound matrices (DBMs; Dill, 1989). A zone is a
/// conjunction of constraints `a - b <= c` or `a - b < c`, as in the analysis of timed automata.
namespace assay::tesl {

/// An upper bound on the difference of each pair of points. The matrix is kept canonical (closed under
/// shortest paths), so zones with equal sets of solutions have equal bounds.
class Zone {
 public:
  /// The point from which times are measured. It is time 0 or, where that no longer matters, the first time
  /// at which an event is still required.
  static constexpr std::uint32_t origin = 0;
  static constexpr std::uint32_t now = 1;

  struct Bound {
    enum class Kind : std::uint8_t { Strict, NonStrict, None };

    Rational value;
    Kind kind = Kind::None;

    bool operator<(const Bound& other) const {
      if (kind == Kind::None || other.kind == Kind::None) return kind < other.kind;
      const auto order = value <=> other.value;
      return std::is_eq(order) ? kind < other.kind : std::is_lt(order);
    }
    Bound operator+(const Bound& other) const {
      return kind == Kind::None || other.kind == Kind::None
                 ? Bound{}
                 : Bound{value + other.value, std::min(kind, other.kind)};
    }
  };

  explicit Zone(std::uint32_t size = 2);
  static Zone read(VarintReader& reader);
  void write(VarintWriter& writer) const;

  std::uint32_t size() const { return size_; }
  /// The upper bound on a - b.
  const Bound& bound(std::uint32_t a, std::uint32_t b) const { return bounds_[a * size_ + b]; }
  /// Returns a - b, if it has only one possible value.
  std::optional<Rational> exact_difference(std::uint32_t a, std::uint32_t b) const;
  bool is_consistent_with(std::uint32_t a, std::uint32_t b, const Bound& limit) const {
    return !(bound(b, a) + limit < Bound{0, Bound::Kind::NonStrict});
  }

  /// Adds a bound on a - b. If that leaves no solution, it returns false and changes nothing.
  bool constrain(std::uint32_t a, std::uint32_t b, const Bound& limit);
  /// Removes the upper bounds on `now`.
  void let_time_pass();
  /// Removes all bounds on `now`, for a time scale whose value may also decrease.
  void forget_now();

  /// A point of a new zone: the point `old` of this zone plus `shift`. Without `old`, it is unconstrained.
  struct Point {
    std::optional<std::uint32_t> old;
    Rational shift;
  };
  Zone remap_points(std::span<const Point> points) const;

 private:
  Bound& at(std::uint32_t a, std::uint32_t b) { return bounds_[a * size_ + b]; }

  std::uint32_t size_;
  std::vector<Bound> bounds_;
};

}  // namespace assay::tesl
