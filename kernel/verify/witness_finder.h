#pragma once

#include <mutex>

#include "kernel/explore/machine.h"
#include "kernel/logic/slicing.h"
#include "kernel/verify/conjecture.h"
#include "kernel/verify/run.h"

namespace assay::verify {

/// How a problem is to be searched.
struct EngineCall {
  enum class Effort : std::uint8_t {
    Brief,  ///< The engine has about a second. That is counted in work, so it ends alike on any machine.
    Trial,  ///< The same, and then many runs are tried.
    Full,
  };

  Engine engine;
  const logic::Roots& roots;
  logic::Budget budget;
  ThreadTeam* team;
  logic::Arithmetic arithmetic;
  Effort effort;
};

/// Puts one problem to the engines. What they need is made when it is first asked for, by any thread.
class WitnessFinder {
 public:
  /// Only the conjecture's model and pinned variables count. It must outlive this.
  WitnessFinder(const Conjecture& conjecture, std::function<logic::Problem()> make)
      : conjecture_(conjecture), make_(std::move(make)) {}

  const logic::Problem& problem();
  /// The part of it that the explicit engine searches.
  const logic::Slice& slice();
  const explore::Machine& machine();

  /// Whether a step may have a loop, which only a flow under error control has. Z3 cannot follow that.
  bool steps_through_loop();

  logic::Finding find(const EngineCall& call);
  /// Only by a few made-up runs.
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
