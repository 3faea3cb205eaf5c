#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "kernel/ir/model.h"

/// Symbolic reachability of probes in a block of code, for lint and test generation.
namespace assay::smt {

using Settings = std::vector<std::pair<ir::VarId, ir::Value>>;
/// A goal is reached if any one of its conditions holds when the code passes that condition's probe.
using Wish = std::vector<ir::Sight>;

/// Limits the work of the solver.
struct Patience {
  double effort = 1;  ///< The limit for one query. An effort of 1 takes about a second.
  const std::atomic<bool>* cancelled = nullptr;
};

/// Asks Z3 whether a sequence of steps can reach a goal without a fault on the way.
class Prober {
 public:
  struct Premises {
    std::vector<ir::Range> ranges;  ///< The range of each variable before the first step.
    std::vector<ir::ExprId> facts;
    std::map<ir::ProcedureId, const ir::Block*> substitutes;
  };

  struct Solution {
    struct Step {
      Settings draws, inputs;
    };

    ir::State start;
    std::vector<Step> steps;
    ir::Sight sight;
    Settings seen;  ///< The values of the variables that the probe watches.
  };

  enum class Answer : std::uint8_t {
    Confirmed,
    Possible,  ///< Z3 has found a solution, but the callback did not confirm it.
    Impossible,
    Undecided,
  };

  struct Reply {
    Answer answer;
    std::optional<Solution> solution;  ///< The last solution that was tried.
  };

  enum class Ending : bool { Any, WithoutFault };
  using Confirmation = std::function<bool(const Solution&)>;

  Prober(const ir::Model& model, Premises premises, const Patience& patience);
  ~Prober();

  /// Appends a step. After it, the variables must have the fixed values and the assumption must hold.
  void append(const ir::Block& step, const Settings& pins = {}, std::optional<ir::ExprId> assumption = {});

  /// Looks for the goal in the last step. The search ends at the first solution that is confirmed.
  Reply find(const Wish& wish, Ending ending, const Confirmation& confirms);

  /// The effort that has been spent so far.
  double spent() const;

 private:
  class Steps;
  std::unique_ptr<Steps> steps_;
};

}  // namespace assay::smt
