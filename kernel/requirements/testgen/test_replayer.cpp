#include "kernel/requirements/testgen/test_replayer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace assay::testgen {
namespace {

TestVerdict failure(std::string message) { return {TestVerdict::Kind::Failed, std::move(message)}; }

}  // namespace

bool values_agree(const ir::Variable& variable, ir::Value a, ir::Value b, double tolerance) {
  return a == b || (variable.type == ir::Type::Real &&
                    std::abs(a - b) <= tolerance * std::max({std::abs(a), std::abs(b), 1.0}));
}

TestReplayer::TestReplayer(const TestBinding& binding, double tolerance)
    : binding_(binding),
      instrumented_(binding.instrumented_model()),
      tolerance_(tolerance),
      runner_(instrumented_.model),
      coverage_(instrumented_) {
  for (std::size_t i = 0; i < instrumented_.modules.size(); ++i)
    modules_.emplace(instrumented_.modules[i].name, i);
  for (std::size_t i = 0; i < instrumented_.instances.size(); ++i)
    instances_.emplace(instrumented_.instances[i].name, i);
  runner_.set_probe_callback([this](ir::SiteId site) {
    if (is_counting_) coverage_.record_probe(site, runner_);
  });
}

ir::Block TestReplayer::code_of(const TestCase& test, std::size_t step) const {
  if (test.kind == TestCase::Kind::Sequence)
    return reachability::call_of(step == 0 ? instrumented_.model.script().start
                                           : instrumented_.model.script().step);
  if (test.kind == TestCase::Kind::Call && modules_.contains(test.subject))
    return reachability::call_of(*instrumented_.modules[modules_.at(test.subject)].procedure);
  if (test.kind == TestCase::Kind::Tick && instances_.contains(test.subject))
    return reachability::call_of(instrumented_.instances[instances_.at(test.subject)].tick);
  throw std::invalid_argument(fmt::format(
      "the model has no {} '{}'", test.kind == TestCase::Kind::Call ? "module" : "instance", test.subject));
}

reachability::PartialAssignment TestReplayer::bind(const NamedValues& values, bool must_fit) const {
  reachability::PartialAssignment settings;
  for (const auto& [name, text] : values) {
    const std::optional<ir::VarId> id = binding_.find(name);
    // A name with '#' is a generated timer or draw. Those appear and disappear as the model is edited, so a
    // missing one is ignored. Any effect of that shows in the expected values.
    if (!id && name.find('#') != std::string::npos) continue;
    if (!id) throw std::invalid_argument(fmt::format("the model has no '{}'", name));
    const ir::Variable& variable = instrumented_.model[*id];
    std::optional<ir::Value> value = binding_.read_value(text, *id);
    if (value && !variable.is_declared()) value = std::clamp(*value, variable.range.low, variable.range.high);
    if (!value || (must_fit && !variable.range.contains(*value)))
      throw std::invalid_argument(fmt::format("'{}' cannot be {}", name, text));
    settings.emplace_back(*id, *value);
  }
  return settings;
}

TestVerdict TestReplayer::run_step(const TestCase& test, std::size_t number,
                                   std::map<ir::VarId, ir::Value>& expected) {
  const ir::Model& model = instrumented_.model;
  const TestStep& step = test.steps[number];
  const bool is_sequence = test.kind == TestCase::Kind::Sequence;
  const ir::Block code = code_of(test, number);
  const reachability::PartialAssignment inputs = bind(step.inputs, true);

  // An input that the step does not name keeps its value, and a port that it does not name gets no message.
  reachability::PartialAssignment given = binding_.default_draws();
  for (const InstrumentedModel::Datum& item :
       std::span(instrumented_.data).first(is_sequence ? instrumented_.data.size() : 0)) {
    if (item.variables.size == 0 || model[item.variables.first].role != ir::Role::Input) continue;
    for (std::uint32_t i = 0; i < item.variables.size; ++i)
      given.emplace_back(item.variables[i], runner_[item.variables[i]]);
    const auto belongs_to_item = [&](const auto& input) {
      return input.first >= item.variables.first && input.first < item.variables[item.variables.size];
    };
    if (item.present) given.emplace_back(*item.present, std::ranges::any_of(inputs, belongs_to_item));
  }
  for (const auto& [id, value] : inputs) {
    if (model[id].role == ir::Role::Scratch || (is_sequence && model[id].role == ir::Role::Input)) {
      given.emplace_back(id, value);
    } else if (is_sequence) {
      throw std::invalid_argument(fmt::format("'{}' is no input", model[id].name));
    } else {
      runner_.set(id, value);
    }
  }

  const auto record_modes = [&] {
    if (!is_counting_) return;
    if (test.kind == TestCase::Kind::Tick) coverage_.record_mode(instances_.at(test.subject), runner_);
    for (std::size_t i = 0; is_sequence && i < instrumented_.instances.size(); ++i)
      coverage_.record_mode(i, runner_);
  };
  record_modes();
  const std::optional<simulation::RunError> fault = runner_.run(code, given);
  record_modes();
  if (fault && !step.faults)
    return failure(fmt::format("the model faults{}: {}",
                               fault->span.source ? " at " + format_location(fault->span) : "",
                               fault->what()));
  if (!fault && step.faults) return failure("a fault is expected, but the model has none");
  for (const auto& [id, value] : inputs) {
    if (!fault && model[id].role == ir::Role::Input && runner_[id] != value)
      return failure(fmt::format("the model does not read the input '{}' in this step", model[id].name));
  }
  for (const auto& [id, value] : bind(step.expected, false)) expected[id] = value;
  for (const auto& [id, value] : expected) {
    if (!values_agree(model[id], runner_[id], value, tolerance_))
      return failure(fmt::format("'{}' is {} in the model, but {} is expected", model[id].name,
                                 model[id].format_value(runner_[id]), model[id].format_value(value)));
  }
  return {};
}

TestVerdict TestReplayer::try_run_step(const TestCase& test, std::size_t number,
                                       std::map<ir::VarId, ir::Value>& expected) try {
  if (number == 0) runner_.reset();
  return run_step(test, number, expected);
} catch (const std::invalid_argument& mismatch) {
  return failure(mismatch.what());
}

TestVerdict TestReplayer::run(const TestCase& test, const StepCallback& on_step) {
  std::map<ir::VarId, ir::Value> expected;
  for (std::size_t number = 0; number < test.steps.size(); ++number) {
    // `on_step` may skip the test at its first step, and a skipped test must cover nothing. So the first step
    // is run without counting, and is run again for coverage if the test is not skipped.
    is_counting_ = number > 0 || !on_step;
    TestVerdict verdict = try_run_step(test, number, expected);
    if (verdict.kind == TestVerdict::Kind::Passed && on_step)
      verdict = on_step(test, test.steps[number], runner_);
    if (!std::exchange(is_counting_, true) && verdict.kind != TestVerdict::Kind::Skipped)
      try_run_step(test, number, expected);
    if (verdict.kind == TestVerdict::Kind::Failed && test.kind == TestCase::Kind::Sequence)
      verdict.step = number;
    if (verdict.kind != TestVerdict::Kind::Passed || test.steps[number].faults) return verdict;
  }
  return {};
}

}  // namespace assay::testgen
