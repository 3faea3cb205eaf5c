#include "tests/support/requirements.h"

#include <algorithm>

#include "kernel/smc/run_replay.h"

namespace assay::test {
namespace {

smc::RunReplay replay(const std::string& model, std::uint32_t ticks) {
  return {smc::QuerySet(requirements_request(model)), {}, {.seed = 1}, 0, ticks};
}

void follow(const std::string& name, const smc::RunReplay& run,
            const std::function<void(const ir::Variable&, double)>& see) {
  const std::vector<ir::Variable>& variables = run.group().program.model.variables;
  const auto place = static_cast<std::size_t>(
      std::ranges::find_if(variables,
                           [&](const ir::Variable& v) { return v.name == name && v.is_declared(); }) -
      variables.begin());
  const ir::Variable& variable = variables.at(place);
  run.for_each_state([&](const simulation::VisitedState& visit) { see(variable, visit.state[place]); });
}

}  // namespace

smc::CheckRequest requirements_request(const std::string& model, const std::string& properties) {
  smc::CheckRequest request = request_for(model, properties);
  request.input.model.name = "m.req";
  if (properties.empty()) request.input.property_file.reset();
  return request;
}

std::vector<double> values_of(const std::string& variable, const std::string& model, std::uint32_t ticks) {
  std::vector<double> values;
  follow(variable, replay(model, ticks), [&](const ir::Variable&, double value) { values.push_back(value); });
  return values;
}

std::string trace_text_of(const std::string& variable, const std::string& model, std::uint32_t ticks) {
  std::string trace_text;
  follow(variable, replay(model, ticks), [&](const ir::Variable& declared, double value) {
    trace_text += (trace_text.empty() ? "" : " ") + declared.format_value(value);
  });
  return trace_text;
}

std::string fault_of(const std::string& model) {
  const std::optional<Diagnostic> fault = replay(model, 100).fault();
  return fault ? render(*fault) : "";
}

}  // namespace assay::test
