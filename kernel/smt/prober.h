#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "kernel/ir/model.h"

namespace assay::smt {

using Settings = std::vector<std::pair<ir::VarId, ir::Value>>;
/// It comes true if any of them is seen.
using Wish = std::vector<ir::Sight>;

/// What the solver may spend.
struct Patience {
  double effort = 1;  ///< On one question, as a multiple of what takes about a second.
  const std::atomic<bool>* cancelled = nullptr;
};

/// Asks Z3 whether code can come to its probes in a given way, without a fault on the way there.
class Prober {
 public:
  struct Premises {
    std::vector<ir::Range> ranges;  ///< Of each variable, at the start.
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
    Settings seen;  ///< What the probe watches.
  };

  enum class Answer : std::uint8_t {
    Confirmed,
    Possible,  ///< As far as Z3 can tell, but its solution was not confirmed.
    Impossible,
    Undecided,
  };

  struct Reply {
    Answer answer;
    std::optional<Solution> solution;  ///< The last that was tried.
  };

  enum class Ending : bool { Any, WithoutFault };
  using Confirmation = std::function<bool(const Solution&)>;

  Prober(const ir::Model& model, Premises premises, const Patience& patience);
  ~Prober();

  /// One more step, which is to end with those values and with the assumption.
  void append(const ir::Block& step, const Settings& pins = {}, std::optional<ir::ExprId> assumption = {});

  /// In the last step. The first solution that is confirmed ends the search.
  Reply find(const Wish& wish, Ending ending, const Confirmation& confirms);

  /// So far, as an effort.
  double spent() const;

 private:
  class Steps;
  std::unique_ptr<Steps> steps_;
};

}  // namespace assay::smt
