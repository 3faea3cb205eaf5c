#include "cli/campaign_json.h"

#include <cmath>

#include "cli/campaign_output.h"
#include "cli/json.h"
#include "report/text/outdated.h"

namespace assay::cli {
namespace {

Json typed_json(ir::Type type, ir::Value value) {
  if (type == ir::Type::Bool) return value != 0;
  return type == ir::Type::Int ? Json(static_cast<std::int64_t>(value)) : number_json(value);
}

void add_fields(Json& to, const coordinator::NamedJob& named) {
  report::visit_job(named, [&](const auto& job) { add_job(to, job); });
}

Json job_json(const coordinator::NamedJob& named) {
  Json job{{"name", named.name}, {"kind", named.job->kind()}, {"status", report::status_of(named)}};
  add_fields(job, named);
  return job;
}

void add_status(Json& to, const report::CampaignStatus& campaign_status, const Campaign& campaign) {
  to["state"] = campaign_status.state;
  to["command"] = campaign.command;
  to["progress"] = {
      {"done", campaign_status.progress.done},
      {"expected", or_null(campaign_status.progress.expected)},
      {"seconds_left", campaign_status.time_left ? Json(campaign_status.time_left->count()) : Json()}};
  Json& ranks = to["ranks"] = Json::array();
  for (const coordinator::WorkerRecord& worker : campaign.workers) {
    ranks.push_back({{"rank", ranks.size()},
                     {"threads", worker.threads},
                     {"runs", worker.units},
                     {"runs_per_second", worker.throughput()}});
  }
}

Json fault_json(const SimulatedRun& simulation) {
  const std::optional<Diagnostic> fault = simulation.replay.fault();
  if (!fault) return nullptr;
  const std::uint32_t step = simulation.replay.last_step();
  return {{"message", fault->message},
          {"location", fault->span.source ? Json(format_location(fault->span)) : Json()},
          {"step", step},
          {"time", trace::time_of_step(simulation.model(), step)}};
}

Json divergence_json(const SimulatedRun& simulation, const trace::Divergence& divergence) {
  const ir::Model& model = simulation.model();
  const trace::SignalSample& expected = divergence.expected;
  const ir::Variable& variable = model[expected.variable];
  return {{"variable", variable.name},
          {"step", static_cast<std::uint32_t>(std::ceil(expected.step))},
          {"time", model.script ? Json(model.script->tick.seconds(expected.step)) : Json()},
          {"value", value_json(variable, divergence.actual)},
          {"expected", value_json(variable, expected.value)},
          {"allowed", number_json(divergence.allowed)},
          {"location", format_location(simulation.reference->cell_of(expected))}};
}

Json comparison_json(const SimulatedRun& simulation) {
  const trace::TraceComparison& comparison = *simulation.comparison;
  return {{"agrees", comparison.agrees()},
          {"compared", comparison.compared},
          {"differing", comparison.differing},
          {"unreached", comparison.unreached},
          {"first_divergence", comparison.first ? divergence_json(simulation, *comparison.first) : Json()}};
}

}  // namespace

Json number_json(double value) {
  return std::isinf(value) ? Json(value < 0 ? "-infinity" : "infinity") : Json(value);
}

Json value_json(const ir::Variable& variable, ir::Value value) {
  if (variable.enumerators) return variable.format_value(value);
  if (variable.is_single_precision)
    return number_json(std::strtod(variable.format_value(value).c_str(), nullptr));
  // A reference may expect of an int what none can be.
  const bool is_of_its_type = value == std::floor(value) && std::abs(value) < 0x1p53;
  return is_of_its_type ? typed_json(variable.type, value) : number_json(value);
}

Json constants_json(const std::vector<frontends::SweepAxis>& axes, const std::vector<ir::Value>& values) {
  Json constants = Json::object();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const frontends::SweepAxis& axis = axes[i];
    constants[axis.name] = axis.enumerators.empty()
                               ? typed_json(axis.type, values[i])
                               : Json(axis.enumerators.at(static_cast<std::size_t>(values[i])));
  }
  return constants;
}

void print_json(const Campaign& campaign, const std::optional<std::string>& result_file,
                const std::optional<report::CampaignStatus>& campaign_status) {
  Json all{{"status", campaign.state == coordinator::CampaignState::Complete ? "complete" : "interrupted"},
           {"seed", campaign.seed}};
  for (const coordinator::NamedJob& named : campaign.jobs) {
    if (named.name.empty()) {
      add_fields(all, named);
    } else {
      all["jobs"].push_back(job_json(named));
    }
  }
  all["file"] = or_null(result_file);
  all["outdated"] = report::why_outdated(campaign);
  const coordinator::CampaignTiming& timing = campaign.timing;
  all["timing"] = {{"compile_seconds", timing.compile_seconds},
                   {"wall_seconds", timing.wall_seconds},
                   {"cpu_seconds", timing.cpu_seconds}};
  if (campaign_status) add_status(all, *campaign_status, campaign);
  std::string text = dump_json(all, 2);
  const auto* solved = report::job_as<tesl::TeslJob>(campaign.jobs.front());
  if (solved != nullptr && !solved->is_counting() && campaign.jobs.front().name.empty()) {
    print(text.substr(0, text.rfind('\n')) + ",\n  \"runs\": ");
    print_runs(*solved);
    text = "\n}";
  }
  print(text + '\n');
}

void print_json(const Campaign& campaign, std::span<const coordinator::CostForecast> forecasts) {
  Json all{{"status", "complete"}};
  for (std::size_t i = 0; i < forecasts.size(); ++i) {
    const coordinator::NamedJob& named = campaign.jobs[i];
    const auto& [units, core_time] = forecasts[i];
    all["jobs"].push_back({{"name", named.name},
                           {"kind", named.job->kind()},
                           {"model", report::files_of(named).front()},
                           {"result_count", report::result_count(named)},
                           {"runs", units ? Json(std::llround(*units)) : Json()},
                           {"core_hours", core_time ? Json(core_time->count() / 3600) : Json()}});
  }
  print(dump_json(all, 2) + '\n');
}

void print_json(const SimulatedRun& simulation) {
  const smc::RunReplay& replay = simulation.replay;
  const std::vector<std::string>& labels = simulation.labels;
  Json head{{"status", "complete"},
            {"seed", replay.rules().seed},
            {"run", replay.run()},
            {"results", Json::array()}};
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const simulation::RunOutcome& outcome = replay.outcomes()[i];
    head["results"].push_back({{"property", labels[i]},
                               {"verdict", name_of(outcome.verdict)},
                               {"steps", outcome.steps},
                               {"reward", replay.reward(i) ? number_json(*replay.reward(i)) : Json()}});
  }
  if (simulation.model().script) head["fault"] = fault_json(simulation);
  if (simulation.comparison) head["comparison"] = comparison_json(simulation);
  std::string text = dump_json(head);
  text.pop_back();
  print(text + R"(,"trace":[)");  // A state at a time, since a run may have more than memory holds.

  const trace::RunTrace trace = simulation.trace();
  trace.for_each_state([&](const simulation::VisitedState& visit) {
    Json state = Json::object();
    for (const ir::VarId id : trace.shown)
      state[trace.model()[id].name] = value_json(trace.model()[id], visit.state[index(id)]);
    const Json line{{"step", visit.step},
                    {"time", visit.time},
                    {"action", trace.action_of(visit)},
                    {"state", std::move(state)}};
    print((visit.step > 0 ? ",\n" : "\n") + dump_json(line));
  });
  print("\n]}\n");
}

}  // namespace assay::cli
