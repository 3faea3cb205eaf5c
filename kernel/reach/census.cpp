#include "kernel/reach/census.h"

#include <algorithm>
#include <deque>

#include "kernel/ir/effects.h"

namespace assay::reach {
namespace {

/// Enumerates all outcomes of the draws in a step, like an odometer. The number of digits varies, because
/// earlier draws decide which later ones are made.
class Outcomes {
 public:
  ir::Value choose(ir::Distribution distribution, ir::Value parameter) {
    if (next_ == wheels_.size()) {
      const bool is_event = distribution == ir::Distribution::Bernoulli;
      const ir::Value last = is_event ? static_cast<ir::Value>(parameter > 0) : parameter - 1;
      wheels_.push_back({is_event && parameter >= 1 ? 1.0 : 0.0, last});
    }
    return wheels_[next_++].value;
  }

  bool advance() {
    next_ = 0;
    while (!wheels_.empty() && wheels_.back().value >= wheels_.back().last) wheels_.pop_back();
    if (!wheels_.empty()) ++wheels_.back().value;
    return !wheels_.empty();
  }

 private:
  struct Wheel {
    ir::Value value, last;
  };

  std::vector<Wheel> wheels_;
  std::size_t next_ = 0;
};

}  // namespace

bool take_census(const Anatomy& anatomy, double operations, Faults& faults,
                 const std::function<void(ir::SiteId, ir::StateView, std::uint32_t)>& watcher) {
  const ir::Model& model = anatomy.model;
  const ir::Block start = call_of(model.script->start);
  const ir::Block step = call_of(model.script->step);
  const Footprint footprint(anatomy, start + step);
  if (std::ranges::any_of(footprint.draws,
                          [&](const ir::Draw& draw) { return model[draw.variable].type == ir::Type::Real; }))
    return false;
  const std::vector<ir::VarId> carried = carried_variables(model, start, step, {});
  const double cost = cost_of(model, step) + 10 * static_cast<double>(carried.size());

  ir::State state = model.initial_state();
  std::uint32_t steps = 0;
  Outcomes outcomes;
  sim::Executor executor(model, state);
  executor.leave_draws_to([&](ir::Distribution distribution, ir::Value parameter) {
    return outcomes.choose(distribution, parameter);
  });
  executor.report_probes_to([&](ir::SiteId site) { watcher(site, state, steps); });

  std::set<std::vector<ir::Value>> seen;
  const auto pack = [&] {
    std::vector<ir::Value> packed(carried.size());
    std::ranges::transform(carried, packed.begin(), [&](ir::VarId id) { return state[index(id)]; });
    return packed;
  };
  const std::vector<ir::Value> initial = pack();
  const ir::State untouched = state;
  for (std::deque waiting{std::pair(&initial, 0U)}; !waiting.empty(); waiting.pop_front()) {
    const auto& [from, number] = waiting.front();
    steps = number;
    do {
      operations -= cost * (1 + executor.take_iterations());
      if (operations < 0) return false;
      if (steps == 0) std::ranges::copy(untouched, state.begin());
      for (std::size_t i = 0; i < carried.size(); ++i) state[index(carried[i])] = (*from)[i];
      try {
        executor.execute(steps == 0 ? start : step, {});
      } catch (const sim::RunError& error) {
        faults.add({error, steps});
        continue;  // A fault has no successors.
      }
      if (const auto [entry, is_new] = seen.insert(pack()); is_new) waiting.emplace_back(&*entry, steps + 1);
    } while (outcomes.advance());
  }
  return true;
}

}  // namespace assay::reach
