#include "kernel/requirements/testgen/scenario_player.h"

#include <fmt/format.h>

#include <algorithm>

namespace assay::testgen {
namespace {

using Event = InstrumentedModel::Event;

constexpr std::uint32_t max_wait_ticks = 100'000;  // The limit for an event with no deadline.

class ScenarioPlayer {
 public:
  ScenarioPlayer(const InstrumentedModel& instrumented, const InstrumentedModel::Scenario& scenario,
                 std::uint64_t seed)
      : model_(instrumented.model), scenario_(scenario), runner_(model_) {
    runner_.reset(seed);
    for (std::uint32_t i = 0; i < model_.variables.size(); ++i) {
      if (model_.variables[i].role == ir::Role::Input) inputs_[ir::VarId{i}] = model_.variables[i].initial;
    }
  }

  /// Returns a description of the failure, or an empty string.
  std::string play() {
    const ir::Block start = reachability::call_of(model_.script().start) + scenario_.history.start;
    const ir::Block step = scenario_.history.advance + reachability::call_of(model_.script().step);
    for (std::uint32_t tick = 0; next_ < scenario_.events.size(); ++tick) {
      if (tick > 0) send(tick);
      reachability::PartialAssignment given(inputs_.begin(), inputs_.end());
      const std::optional<simulation::RunError> fault = runner_.run(tick == 0 ? start : step, given);
      std::ranges::copy(runner_.drawn(), std::back_inserter(given));
      run.push_back(std::move(given));
      if (fault) return fmt::format("the model faults in tick {}: {}", tick, fault->what());
      match_events(tick);
      if (next_ == scenario_.events.size()) break;
      const Event& awaited = scenario_.events[next_];
      const double deadline =
          last_event_end_ + std::min(awaited.window.latest, awaited.window.earliest + max_wait_ticks);
      if (tick >= deadline && ticks_held_ == 0) {
        run.resize(awaited.window.latest == ir::infinity ? last_event_end_ + 1 : run.size());
        return fmt::format("{}: `{}{}{}` is awaited from tick {} on, and is missed in tick {}",
                           format_location(awaited.span), awaited.span.text(),
                           awaited.timing.empty() ? "" : " ", awaited.timing,
                           last_event_end_ + awaited.window.earliest, tick);
      }
    }
    return {};
  }

  reachability::InputSequence run;

 private:
  /// Sets the inputs for the environment's messages that are due. Messages that the chart allows at the same
  /// time are sent in the same tick.
  void send(std::uint32_t tick) {
    for (std::size_t i = next_; i < scenario_.events.size() && scenario_.events[i].from == "environment";
         ++i) {
      if (scenario_.events[i].window.earliest > (i == next_ ? tick - last_event_end_ : 0)) return;
      for (const auto& [input, value] : scenario_.events[i].stimulus) inputs_[input] = value;
    }
  }

  void match_events(std::uint32_t tick) {
    for (; next_ < scenario_.events.size(); ++next_) {
      const Event& event = scenario_.events[next_];
      const bool is_due = tick - last_event_end_ >= event.window.earliest;
      ticks_held_ = is_due && runner_.holds(event.holds) ? ticks_held_ + 1 : 0;
      if (ticks_held_ <= event.duration) return;
      last_event_end_ = tick;
      ticks_held_ = 0;
    }
  }

  const ir::Model& model_;
  const InstrumentedModel::Scenario& scenario_;
  reachability::BlockRunner runner_;
  std::map<ir::VarId, ir::Value> inputs_;
  std::size_t next_ = 0;              // The index of the event that is awaited.
  std::uint32_t last_event_end_ = 0;  // The tick in which the previous event ended.
  std::uint32_t ticks_held_ = 0;      // For how many ticks in a row that event's condition has held.
};

}  // namespace

ScenarioResult play_scenario(const TestBinding& binding, const InstrumentedModel::Scenario& scenario,
                             std::uint64_t seed) {
  ScenarioPlayer player(binding.instrumented_model(), scenario, seed);
  std::string problem = player.play();
  TestCase test = binding.record(player.run);
  test.name = scenario.name;
  return {std::move(test), std::move(problem)};
}

}  // namespace assay::testgen
