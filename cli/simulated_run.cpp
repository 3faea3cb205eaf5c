#include "cli/simulated_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "cli/campaign_loader.h"
#include "cli/check_options.h"
#include "cli/terminal.h"
#include "cli/tolerances.h"
#include "kernel/simulation/trace/csv_writer.h"
#include "kernel/simulation/trace/variable_selection.h"
#include "kernel/smc/check_job.h"
#include "report/check/check_text.h"
#include "storage/campaign_store.h"

namespace assay::cli {
namespace {

/// With no property that the user wants decided, nothing else would end most runs.
constexpr std::uint32_t default_preview_steps = 10'000;

using QueryIndices = std::vector<std::size_t>;

/// What a run is made from.
struct RunSource {
  smc::CheckRequest request;
  std::vector<smc::QueryState> query_states;  ///< By question, if they are from a result file.

  std::optional<methods::Tuning> tuning_for(const QueryIndices& queries) const {
    const auto is_tuned = [&](std::size_t query) { return query_states[query].tuning.has_value(); };
    if (query_states.empty() || std::ranges::none_of(queries, is_tuned)) return std::nullopt;
    if (queries.size() > 1) reject("these results do not share their runs", "choose one with --result");
    if (query_states[queries.front()].is_piloting())
      reject("this result has no runs yet, since its pilot has not finished");
    return query_states[queries.front()].tuning;
  }
};

RunSource run_source_from_result_file(const SimulateCommand& command) {
  const InputOptions& given = command.input;
  if (!given.word_files.empty() || given.property_file || given.seed || given.max_steps || given.horizon ||
      given.scheduler || !(given.properties.empty() && given.names.empty() && given.constants.empty())) {
    reject(
        "a result file settles the properties, constants, seed, horizon, scheduler and step cap of its runs",
        "choose with --job, --result and --run");
  }
  const Campaign campaign = load_campaign(given.model);
  const auto* check = dynamic_cast<smc::CheckJob*>(find_job(campaign, command.job).job.get());
  if (check == nullptr)
    reject("this job has no numbered runs",
           "save a counterexample with `assay resume FILE --csv run.csv`, and give that to --inputs");
  for (const std::string& reason : check->outdated_reasons())
    warn("the runs may not be those of this outdated result: " + reason);
  return {check->request(), check->query_states()};
}

RunSource make_run_source(const SimulateCommand& command) {
  if (storage::is_result_file(command.input.model)) return run_source_from_result_file(command);
  if (command.job) reject("--job is for a result file, not a model");
  smc::CheckRequest request = read_simulation_request(command.input, fresh_seed());
  request.input.follows_recording = command.inputs && !command.input.scheduler && !command.result;
  return {std::move(request)};
}

QueryIndices select_queries(const SimulateCommand& command, const smc::QuerySet& query_set) {
  if (command.result && query_set.query_count() == 0)
    reject("with no property, there is no --result to choose");
  if (command.result) {
    const std::size_t query = command.result->as_integer(0, query_set.query_count() - 1);
    if (query_set.property(query).is_compound)
      reject("this result is worked out from others, and has no runs of its own",
             "its terms are in the rows after it");
    return {query};
  }
  if (query_set.is_sweep() && query_set.streams().size() != 1) {
    if (query_set.initial_state_name(0))
      reject("a run has one initial state, and one value of each constant",
             "number it as in --const init=0, or choose a result with --result");
    reject("a run belongs to one point of a sweep",
           "give each constant one value, or choose a result with --result");
  }
  return query_set.sampled_queries();
}

bool chooses_properties(const SimulateCommand& command) {
  const InputOptions& given = command.input;
  return given.property_file || !given.properties.empty() || !given.names.empty() || command.result ||
         storage::is_result_file(given.model);
}

bool names_a_run(const SimulateCommand& command) { return command.input.seed && command.run; }

/// A file sets the length of the run unless the user does. Its times may be those of a wall clock, and must
/// not start a run of days.
std::uint32_t step_limit_of_files(const InputOptions& given) {
  return given.horizon || given.max_steps ? max_step_cap : simulation::RunRules{}.max_steps;
}

smc::QuerySet with_horizon(smc::CheckRequest request, std::uint32_t horizon) {
  request.horizons = {horizon};
  return smc::QuerySet(request);
}

/// `instance` is that of the questions. Throws the errors that a horizon would not mend.
QueryIndices drop_queries_needing_horizon(const smc::CheckRequest& request, const QueryIndices& queries,
                                          const smc::QueryGroup& group) {
  QueryIndices kept;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (!group.members[i].error) kept.push_back(queries[i]);
  }
  if (kept.size() == queries.size()) return kept;
  const smc::QuerySet bounded = with_horizon(request, default_preview_steps);
  bounded.make_group(queries)->throw_errors();
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (group.members[i].error)
      note(fmt::format("{} is left out, since it needs --horizon", report::title_of(bounded, queries[i])));
  }
  return kept;
}

std::vector<ir::VarId> read_shown(const StringList& lists, const ir::Program& program) {
  StringList patterns;
  for (std::string list : lists) {
    std::erase(list, ' ');
    for (const auto& pattern : std::views::split(list, ',')) {
      if (!pattern.empty()) patterns.emplace_back(pattern.begin(), pattern.end());
    }
  }
  for (const std::string always_shown : {"step", "time"}) {
    if (trace::builtin_heading(program, always_shown) == always_shown) std::erase(patterns, always_shown);
  }
  return trace::select_variables(program, patterns);
}

std::optional<trace::RecordedSignals> read_signals(const std::optional<std::string>& path,
                                                   const ir::Program& program, trace::SignalPurpose purpose,
                                                   std::uint32_t step_limit) {
  if (!path) return std::nullopt;
  trace::RecordedSignals signals =
      trace::read_recorded_signals(whole_span(read_source(*path)), program, purpose, step_limit);
  for (const Diagnostic& warning : signals.warnings) print_to_stderr(render(warning));
  return signals;
}

}  // namespace

SimulatedRun make_simulated_run(const SimulateCommand& command) {
  RunSource source = make_run_source(command);
  smc::CheckRequest& request = source.request;
  if (!command.result && !request.horizons.empty()) {
    if (request.horizons.size() > 1 &&
        std::ranges::any_of(source.query_states, [](const smc::QueryState& query_state) {
          return query_state.tuning.has_value();
        }))
      reject("these results do not share their runs", "choose one with --result");
    request.horizons = {request.horizons.back()};
  }
  smc::QuerySet query_set(request);
  QueryIndices queries = select_queries(command, query_set);
  const std::optional<methods::Tuning> tuning = source.tuning_for(queries);
  const std::uint64_t run = command.run ? command.run->as_integer(0, UINT64_MAX) : 0;

  const std::unique_ptr<smc::QueryGroup> group = query_set.make_group(queries, tuning);
  const ir::Program& program = group->program;
  const auto* commands = std::get_if<ir::GuardedCommands>(&program.model.behaviour);
  if (commands != nullptr && commands->nondeterministic_choices > 0 && !command.inputs)
    note("chance makes this run's free choices; --scheduler names one that makes them");
  std::vector<ir::VarId> shown = read_shown(command.shown, program);
  const trace::Tolerances tolerances = read_tolerances(command.tolerances, program);
  const std::uint32_t step_limit = step_limit_of_files(command.input);
  const std::optional<trace::RecordedSignals> inputs =
      read_signals(command.inputs, program, trace::SignalPurpose::Inputs, step_limit);
  std::optional<trace::RecordedSignals> reference =
      read_signals(command.against, program, trace::SignalPurpose::Reference, step_limit);

  logic::Horizon length = queries.empty() ? query_set.horizons().back() : query_set.horizon(queries.front());
  simulation::RunRules rules = request.rules;
  if (!length && (inputs || reference)) {
    length = std::max(inputs ? inputs->last_step : 0, reference ? reference->last_step : 0);
    if (!program.model.can_halt()) {
      query_set = with_horizon(request, *length);
      rules.max_steps = std::clamp(
          *length, 1U, rules.max_steps);  // A bound is not to be judged on inputs that nobody recorded.
    }
  }
  if (!length && (queries.empty() || (!program.model.can_halt() && !chooses_properties(command)))) {
    queries = drop_queries_needing_horizon(request, queries, *group);
    if (!command.input.max_steps && (queries.empty() || !names_a_run(command)))
      rules.max_steps = default_preview_steps;
  }

  const auto mentions_fault = [&](std::size_t query) { return query_set.property(query).mentions_fault; };
  SimulatedRun simulation{
      .model_name = request.input.model.name,
      .replay = {query_set, queries, rules, run, length,
                 inputs ? trace::as_recording(*inputs, program.model) : simulation::InputRecording{}, tuning},
      .expects_fault = !queries.empty() && std::ranges::all_of(queries, mentions_fault),
      .shown = std::move(shown),
      .reference = std::move(reference)};
  if (length && !chooses_properties(command) && !command.run && !simulation.replay.fault())
    simulation.last_shown = *length;
  for (const std::size_t query : queries) simulation.labels.push_back(report::title_of(query_set, query));
  if (simulation.reference)
    simulation.comparison = trace::compare(simulation.trace(), *simulation.reference, tolerances);
  return simulation;
}

}  // namespace assay::cli
