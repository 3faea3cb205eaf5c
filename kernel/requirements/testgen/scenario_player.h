#pragma once

#include "kernel/requirements/testgen/test_binding.h"

/// Runs a scenario against the model, and records the run as a test. A scenario is a message sequence chart:
/// a list of messages and conditions that must happen in order, each within its time bounds. Some of the
/// messages come from the environment. See docs/reference/scenarios.md.
namespace assay::testgen {

struct ScenarioResult {
  TestCase test;        ///< The run, up to the point that the chart has reached.
  std::string failure;  ///< It is empty if the chart has reached its end.
};

/// Plays the environment's side of the chart. Each message is sent as early as the chart allows, and is held
/// until the next one. Other inputs keep their initial values, and the model's own draws depend on the seed.
ScenarioResult play_scenario(const TestBinding& binding, const InstrumentedModel::Scenario& scenario,
                             std::uint64_t seed);

}  // namespace assay::testgen
