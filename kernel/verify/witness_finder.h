#pragma once

#include <mutex>

#include "kernel/explore/machine.h"
#include "kernel/logic/slicing.h"
#include "kernel/verify/conjecture.h"
#include "kernel/verify/run.h"

/// Runs the engines on one SearchProblem: the explicit search, Z3 and the falsifier.
namespace assay::verify {

/// The engine and the limits for one search.
struct EngineCall {
  enum class Effort : std::uint8_t {
    /// The engine gets about a second, counted in work, so it stops at the same point on any machine.
    Brief,
    Trial,  ///< Like Brief, and then the falsifier tries many runs.
    Full,
  };

  Engine engine;
  const logic::Roots& roots;
  logic::Budget budget;
  ThreadTeam* team;
  logic::Arithmetic arithmetic;
  Effort effort;
};

/// The problem, its slice and its compiled code are built on first use. Any number of threads may call this.
class WitnessFinder {
 public:
  /// Only the query's model and fixed variables are used. The query must outlive the finder.
  WitnessFinder(const Conjecture& conjecture, std::function<logic::Problem()> make)
      : conjecture_(conjecture), make_(std::move(make)) {}

  const logic::Problem& problem();
  /// The part of the problem that the explicit engine searches.
  const logic::Slice& slice();
  const explore::Machine& machine();

  /// Whether a step may run a loop, as a flow with adaptive step size does. Z3 cannot encode that precisely.
  bool steps_through_loop();

  logic::Finding find(const EngineCall& call);
  /// Runs only the falsifier, for a short time.
  std::optional<logic::Witness> sample(const EngineCall& call);
  Run replay(const logic::Witness& witness) { return {*conjecture_.model, problem(), witness}; }

 private:
  std::vector<std::pair<ir::VarId, ir::Value>> pins_of(const EngineCall& call) const;
  logic::Finding explore(const EngineCall& call);
  logic::Finding ask_z3(const EngineCall& call);
  logic::Finding ask_z3_in_both_arithmetics(EngineCall call);
  logic::Finding shortened(const EngineCall& call, logic::Witness witness);

  const Conjecture& conjecture_;
  std::function<logic::Problem()> make_;
  std::mutex mutex_;
  std::optional<logic::Problem> problem_;
  std::optional<logic::Slice> slice_;
  std::optional<explore::Machine> machine_;
};

}  // namespace assay::verify
