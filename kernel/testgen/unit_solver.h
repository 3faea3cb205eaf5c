#pragma once

#include "kernel/testgen/conditions.h"

namespace assay::testgen {

/// Finds states from which the module or the tick that has a decision comes to it in a given way. Z3
/// proposes, and the interpreter judges. Where rounding or integration has put a proposal off, a local search
/// mends it.
class UnitSolver {
 public:
  /// A state, and what the draws yield from it.
  struct Point {
    ir::State state;
    Vector vector;
  };

  struct Result {
    std::optional<Point> point;
    bool is_impossible = false;
  };

  /// It keeps to the ranges, and to the mode whose decision it is.
  UnitSolver(const Rig& rig, const Decision& decision, std::vector<ir::Range> ranges,
             const smt::Patience& patience);

  /// It takes a point that ends in a fault only if there is no other.
  Result find(const reach::Wish& wish);
  bool is_impossible(const reach::Wish& wish);
  bool comes_true(const reach::Wish& wish, const Point& point) {
    return try_out(wish, point.state).distance == 0;
  }
  Case record(const Point& point);

 private:
  struct Trial {
    bool is_spoilt = true;  ///< By a fault, or by hidden variables that do not hang together.
    double distance = ir::infinity;
    Vector vector;

    bool is_better_than(const Trial& other) const {
      return std::tie(is_spoilt, distance) < std::tie(other.is_spoilt, other.distance);
    }
    bool is_perfect() const { return !is_spoilt && distance == 0; }
  };

  bool run(ir::StateView state);
  Trial try_out(const reach::Wish& wish, ir::StateView state, bool overrules = false);
  ir::State guess_from(const std::optional<smt::Prober::Solution>& solution) const;
  std::optional<Point> mend(const reach::Wish& wish, ir::State state);
  bool descend(const reach::Wish& wish, ir::VarId id, ir::State& state, Trial& best);
  void shake(ir::State& state, const std::vector<ir::VarId>& variables, double share);
  ir::Value fit(ir::VarId id, ir::Value value) const;
  bool shows_outcome(const reach::Wish& wish, ir::StateView state);
  smt::Prober& prober(reach::Flows flows);

  const Rig& rig_;
  const ir::Model& model_;
  const Decision& decision_;
  smt::Patience patience_;
  ir::Block code_;
  reach::Footprint footprint_;
  std::vector<ir::Range> ranges_;
  std::vector<ir::VarId> movable_;
  std::map<reach::Flows, smt::Prober> probers_;
  reach::Bench bench_;
  sim::Stream chance_{0, 0};
  double most_trials_, trials_left_ = 0;
  bool may_fault_ = false;
};

}  // namespace assay::testgen
