#pragma once

#include "kernel/tesl/tag_solver.h"

namespace assay::tesl {

/// What becomes of an owed tick at an instant.
enum Fate : char { Kept, Met, Cancelled, KeptAtItsDate };

/// Compared in order. The policies keep the successors with the highest.
using Score = std::vector<Rational>;

/// Makes the successors of states, on one thread. A state is its control and then its timing, as bytes.
class Stepper {
 public:
  struct Successor {
    std::string_view state;
    const Cube& cube;
    std::string_view
        fates;  ///< Of the ticks that were owed. With the cube, it tells the step from all others.
    const Score& score;
    bool is_finished;
    bool is_doubtful;
    bool has_residue;
  };
  using Visit = std::function<void(const Successor&)>;

  explicit Stepper(std::shared_ptr<const Model> model);

  const Model& model() const { return *model_; }
  std::string initial() const;
  /// Under `asap` it leaves out successors that cannot have the highest score. With `skips_delays` it leaves
  /// out those that keep a tick which they might as well meet.
  void expand(std::string_view state, const Rules& rules, const Visit& visit, bool skips_delays = false);
  /// Makes one step again, on a timing that still knows where its dates come from. Returns the ticks that it
  /// meets.
  std::vector<Owed> repeat(Timing& timing, const Rules& rules, const Cube& cube, std::string_view fates);

 private:
  class Expansion;

  bool begin(Timing& timing, const Rules& rules) const;
  bool suffer(Timing& timing, std::size_t place, Fate fate) const;
  /// With all the fates suffered.
  bool finish(Timing& timing, const Rules& rules, const Cube& cube, std::string_view fates);

  std::shared_ptr<const Model> model_;
  CubeSolver cubes_;
  TagSolver tags_;
  Clocks timed_variables_;  // Those of a cube that the next timing depends on.
};

}  // namespace assay::tesl
