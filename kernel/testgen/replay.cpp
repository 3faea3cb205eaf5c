#include "kernel/testgen/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace assay::testgen {
namespace {

Verdict failure(std::string message) { return {Verdict::Kind::Failed, std::move(message)}; }

}  // namespace

bool agree(const ir::Variable& variable, ir::Value a, ir::Value b, double tolerance) {
  return a == b || (variable.type == ir::Type::Real &&
                    std::abs(a - b) <= tolerance * std::max({std::abs(a), std::abs(b), 1.0}));
}

Replay::Replay(const Rig& rig, double tolerance)
    : rig_(rig), anatomy_(rig.anatomy()), tolerance_(tolerance), bench_(anatomy_.model), coverage_(anatomy_) {
  bench_.watch([this](ir::SiteId site) {
    if (is_counting_) coverage_.note(site, bench_);
  });
}

ir::Block Replay::code_of(const Case& test, std::size_t step) const {
  if (test.kind == Case::Kind::Sequence)
    return reach::call_of(step == 0 ? anatomy_.model.script->start : anatomy_.model.script->step);
  const auto module = std::ranges::find(anatomy_.modules, test.subject, &Anatomy::Module::name);
  if (test.kind == Case::Kind::Call && module != anatomy_.modules.end())
    return reach::call_of(*module->procedure);
  const auto instance = std::ranges::find(anatomy_.instances, test.subject, &Anatomy::Instance::name);
  if (test.kind == Case::Kind::Tick && instance != anatomy_.instances.end())
    return reach::call_of(instance->tick);
  throw std::invalid_argument(fmt::format(
      "the model has no {} '{}'", test.kind == Case::Kind::Call ? "module" : "instance", test.subject));
}

reach::Settings Replay::bind(const Values& values, bool must_fit) const {
  reach::Settings settings;
  for (const auto& [name, text] : values) {
    const std::optional<ir::VarId> id = rig_.find(name);
    // Timers and draws appear and disappear as the model is edited. Any effect shows in the expected values.
    if (!id && name.find('#') != std::string::npos) continue;
    if (!id) throw std::invalid_argument(fmt::format("the model has no '{}'", name));
    const ir::Variable& variable = anatomy_.model[*id];
    std::optional<ir::Value> value = read_value(text, variable);
    if (value && !variable.is_declared()) value = std::clamp(*value, variable.range.low, variable.range.high);
    if (!value || (must_fit && !variable.range.contains(*value)))
      throw std::invalid_argument(fmt::format("'{}' cannot be {}", name, text));
    settings.emplace_back(*id, *value);
  }
  return settings;
}

Verdict Replay::take(const Case& test, std::size_t number, std::map<ir::VarId, ir::Value>& expected) {
  const ir::Model& model = anatomy_.model;
  const Step& step = test.steps[number];
  const bool is_sequence = test.kind == Case::Kind::Sequence;
  const ir::Block code = code_of(test, number);
  const reach::Settings inputs = bind(step.inputs, true);

  // An input that the step does not name keeps its value, and a port that it does not name gets no message.
  reach::Settings given = rig_.usual_draws();
  for (const Anatomy::Datum& datum : anatomy_.data) {
    if (!is_sequence || datum.variables.size == 0 || model[datum.variables.first].role != ir::Role::Input)
      continue;
    for (std::uint32_t i = 0; i < datum.variables.size; ++i)
      given.emplace_back(datum.variables[i], bench_[datum.variables[i]]);
    const auto is_its = [&](const auto& input) {
      return input.first >= datum.variables.first && input.first < datum.variables[datum.variables.size];
    };
    if (datum.present) given.emplace_back(*datum.present, std::ranges::any_of(inputs, is_its));
  }
  for (const auto& [id, value] : inputs) {
    if (model[id].role == ir::Role::Scratch || (is_sequence && model[id].role == ir::Role::Input)) {
      given.emplace_back(id, value);
    } else if (is_sequence) {
      throw std::invalid_argument(fmt::format("'{}' is no input", model[id].name));
    } else {
      bench_.set(id, value);
    }
  }

  const auto note_modes = [&] {
    for (std::size_t i = 0; is_counting_ && i < anatomy_.instances.size(); ++i) {
      if (is_sequence || (test.kind == Case::Kind::Tick && anatomy_.instances[i].name == test.subject))
        coverage_.note_mode(i, bench_);
    }
  };
  note_modes();
  const std::optional<sim::RunError> fault = bench_.run(code, given);
  note_modes();
  if (fault && !step.faults)
    return failure(fmt::format("the model faults{}: {}",
                               fault->span.source ? " at " + locate(fault->span) : "", fault->what()));
  if (!fault && step.faults) return failure("a fault is expected, but the model has none");
  for (const auto& [id, value] : inputs) {
    if (!fault && model[id].role == ir::Role::Input && bench_[id] != value)
      return failure(fmt::format("the model does not read the input '{}' in this step", model[id].name));
  }
  for (const auto& [id, value] : bind(step.expected, false)) expected[id] = value;
  for (const auto& [id, value] : expected) {
    if (!agree(model[id], bench_[id], value, tolerance_))
      return failure(fmt::format("'{}' is {} in the model, but {} is expected", model[id].name,
                                 model[id].spell(bench_[id]), model[id].spell(value)));
  }
  return {};
}

Verdict Replay::try_to_take(const Case& test, std::size_t number,
                            std::map<ir::VarId, ir::Value>& expected) try {
  if (number == 0) bench_.reset();
  return take(test, number, expected);
} catch (const std::invalid_argument& misfit) {
  return failure(misfit.what());
}

Verdict Replay::run(const Case& test, const Follower& follower) {
  std::map<ir::VarId, ir::Value> expected;
  for (std::size_t number = 0; number < test.steps.size(); ++number) {
    // A skipped test covers nothing. So the first step is run again for coverage, once the test is not
    // skipped.
    is_counting_ = number > 0 || !follower;
    Verdict verdict = try_to_take(test, number, expected);
    if (verdict.kind == Verdict::Kind::Passed && follower)
      verdict = follower(test, test.steps[number], bench_);
    if (!std::exchange(is_counting_, true) && verdict.kind != Verdict::Kind::Skipped)
      try_to_take(test, number, expected);
    if (verdict.kind == Verdict::Kind::Failed && test.kind == Case::Kind::Sequence) verdict.step = number;
    if (verdict.kind != Verdict::Kind::Passed || test.steps[number].faults) return verdict;
  }
  return {};
}

}  // namespace assay::testgen
