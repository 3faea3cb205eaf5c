#pragma once

#include "kernel/testgen/conditions.h"

/// Finds the inputs of unit tests, by Z3 and by a local search on branch distances.
namespace assay::testgen {

/// Finds states from which a module call or a tick reaches a goal at one of its decisions. Z3 proposes a
/// state, and the interpreter checks it. If rounding or numerical integration makes the proposal miss the
/// goal, a local search repairs it.
class UnitSolver {
 public:
  /// A start state, including the values of the draws, and the condition vector that it gives.
  struct Point {
    ir::State state;
    Vector vector;
  };

  struct Result {
    std::optional<Point> point;
    bool is_impossible = false;
  };

  /// The states stay within the ranges, and in the mode to which the decision belongs.
  UnitSolver(const Rig& rig, const Decision& decision, std::vector<ir::Range> ranges,
             const smt::Patience& patience);

  /// It returns an input that ends in a fault only if it finds no other.
  Result find(const reach::Wish& wish);
  bool is_impossible(const reach::Wish& wish);
  bool comes_true(const reach::Wish& wish, const Point& point) {
    return try_out(wish, point.state).distance == 0;
  }
  Case record(const Point& point);

 private:
  struct Trial {
    bool is_spoilt = true;  ///< The code faults, or the hidden variables violate the model's facts.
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
