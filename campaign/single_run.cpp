#include "campaign/single_run.h"

#include <algorithm>

#include "campaign/campaign_loader.h"
#include "campaign/check_request_builder.h"
#include "campaign/option_ranges.h"
#include "campaign/tolerances.h"
#include "kernel/simulation/trace/csv_writer.h"
#include "kernel/simulation/trace/variable_selection.h"
#include "kernel/smc/run_source.h"
#include "kernel/support/option.h"
#include "kernel/support/text.h"

namespace assay::campaign {
namespace {

/// If the user has chosen no property, most runs would never end. They are cut off here.
constexpr std::uint32_t default_preview_steps = 10'000;

using QueryIndices = std::vector<std::size_t>;

using smc::RunSource;

/// Returns the settings, such as a scheduler, that preliminary runs (a pilot) chose for these queries, if
/// any.
std::optional<methods::Tuning> tuning_for(const RunSource& source, const QueryIndices& queries) {
  const std::vector<smc::QueryState>& states = source.query_states;
  const auto is_tuned = [&](std::size_t query) { return states[query].tuning.has_value(); };
  if (states.empty() || std::ranges::none_of(queries, is_tuned)) return std::nullopt;
  if (queries.size() > 1)
    reject("these results do not share their runs", fmt::format("choose one with {}", Option::Result));
  if (states[queries.front()].is_piloting())
    reject("this result has no runs yet, since its pilot has not finished");
  return states[queries.front()].tuning;
}

RunSource run_source_from_result_file(const SimulateOptions& options, MessageSink& messages) {
  const InputOptions& given = options.input;
  if (!given.word_files.empty() || given.property_file || given.seed || given.max_steps || given.horizon ||
      given.scheduler || given.has_uniform_scheduler || given.scheduler_file ||
      !(given.properties.empty() && given.names.empty() && given.constants.empty())) {
    reject(
        "a result file settles the properties, constants, seed, horizon, scheduler and step cap of its runs",
        fmt::format("choose with {}, {} and {}", Option::Job, Option::Result, Option::Run));
  }
  const Campaign campaign = load_campaign(given.model, messages);
  const coordinator::NamedJob& named = find_job(campaign, options.job);
  std::optional<RunSource> source = smc::run_source_of(*named.job);
  if (!source)
    reject("this job has no numbered runs",
           fmt::format("save a counterexample with `assay resume FILE {} run.csv`, and give that to {}",
                       Option::Csv, Option::Inputs));
  for (const std::string& reason : campaign.outdated_reasons(named))
    messages.warn("the runs may not be those of this outdated result: " + reason);
  return std::move(*source);
}

RunSource make_run_source(const SimulateOptions& options, MessageSink& messages) {
  if (storage::is_result_file(options.input.model)) return run_source_from_result_file(options, messages);
  if (options.job) reject(fmt::format("{} is for a result file, not a model", Option::Job));
  smc::CheckRequest request = make_simulation_request(options.input, fresh_seed(), messages);
  request.input.follows_recording = options.inputs && !options.input.scheduler && !options.result;
  return {std::move(request)};
}

QueryIndices select_queries(const SimulateOptions& options, const smc::QuerySet& query_set,
                            MessageSink& messages) {
  if (options.result && query_set.query_count() == 0)
    reject(fmt::format("with no property, there is no {} to choose", Option::Result));
  if (options.result) {
    const std::size_t query = options.result->as_integer(0, query_set.query_count() - 1);
    if (query_set.property(query).is_compound)
      reject("this result is worked out from others, and has no runs of its own",
             "its terms are in the rows after it");
    return {query};
  }
  if (query_set.is_sweep() && query_set.streams().size() != 1) {
    if (query_set.initial_state_name(0))
      reject("a run has one initial state, and one value of each constant",
             fmt::format("number it as in {} init=0, or choose a result with {}", Option::Const,
                         Option::Result));
    reject("a run belongs to one point of a sweep",
           fmt::format("give each constant one value, or choose a result with {}", Option::Result));
  }
  QueryIndices queries;
  for (std::size_t query = 0; query < query_set.query_count(); ++query) {
    if (query_set.property(query).needs_solver) {
      messages.note(
          fmt::format("{} is left out, since no single run shows its value", query_set.title(query)));
    } else if (!query_set.property(query).is_compound) {
      queries.push_back(query);
    }
  }
  return queries;
}

bool chooses_properties(const SimulateOptions& options) {
  const InputOptions& given = options.input;
  return given.property_file || !given.properties.empty() || !given.names.empty() || options.result ||
         storage::is_result_file(given.model);
}

bool names_a_run(const SimulateOptions& options) { return options.input.seed && options.run; }

/// A recording sets the length of the run, unless the user does. Its times may come from a wall clock, so the
/// length is limited to prevent a run that takes days.
std::uint32_t step_limit_of_files(const InputOptions& given) {
  return given.horizon || given.max_steps ? max_step_cap : simulation::RunRules{}.max_steps;
}

smc::QuerySet with_horizon(smc::CheckRequest request, std::uint32_t horizon) {
  request.horizons = {horizon};
  return smc::QuerySet(request);
}

/// Returns the queries that work without a horizon. `group` must have been made for `queries`. This throws
/// the errors that a horizon would not remove.
QueryIndices drop_queries_needing_horizon(const smc::CheckRequest& request, const QueryIndices& queries,
                                          const smc::QueryGroup& group, MessageSink& messages) {
  QueryIndices kept;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (!group.members[i].error) kept.push_back(queries[i]);
  }
  if (kept.size() == queries.size()) return kept;
  const smc::QuerySet bounded = with_horizon(request, default_preview_steps);
  bounded.make_group(queries)->throw_errors();
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (group.members[i].error)
      messages.note(
          fmt::format("{} is left out, since it needs {}", bounded.title(queries[i]), Option::Horizon));
  }
  return kept;
}

std::vector<ir::VarId> read_shown(const StringList& lists, const ir::Program& program) {
  StringList patterns;
  for (std::string list : lists) {
    std::erase(list, ' ');
    for (const std::string_view pattern : split(list, ',')) {
      if (!pattern.empty()) patterns.emplace_back(pattern);
    }
  }
  for (const std::string always_shown : {"step", "time"}) {
    if (trace::builtin_heading(program, always_shown) == always_shown) std::erase(patterns, always_shown);
  }
  return trace::select_variables(program, patterns);
}

std::optional<trace::RecordedSignals> read_signals(const std::optional<std::string>& path,
                                                   const ir::Program& program, trace::SignalPurpose purpose,
                                                   std::uint32_t step_limit, MessageSink& messages) {
  if (!path) return std::nullopt;
  trace::RecordedSignals signals =
      trace::read_recorded_signals(whole_span(read_source(*path)), program, purpose, step_limit);
  for (const Diagnostic& warning : signals.warnings) messages.report(warning);
  return signals;
}

}  // namespace

smc::SimulatedRun simulate(const SimulateOptions& options, MessageSink& messages) {
  RunSource source = make_run_source(options, messages);
  smc::CheckRequest& request = source.request;
  if (!options.result && !request.horizons.empty()) {
    if (request.horizons.size() > 1 &&
        std::ranges::any_of(source.query_states, [](const smc::QueryState& query_state) {
          return query_state.tuning.has_value();
        }))
      reject("these results do not share their runs", fmt::format("choose one with {}", Option::Result));
    request.horizons = {request.horizons.back()};
  }
  smc::QuerySet query_set(request);
  QueryIndices queries = select_queries(options, query_set, messages);
  const std::optional<methods::Tuning> tuning = tuning_for(source, queries);
  const std::uint64_t run = options.run.value_or(0);

  const std::unique_ptr<smc::QueryGroup> group = query_set.make_group(queries, tuning);
  const ir::Program& program = group->program;
  const auto* commands = std::get_if<ir::GuardedCommands>(&program.model.behaviour);
  if (commands != nullptr && commands->nondeterministic_choices > 0 && !options.inputs)
    messages.note(
        fmt::format("chance makes this run's free choices; {} names one that makes them", Option::Scheduler));
  std::vector<ir::VarId> shown = read_shown(options.shown, program);
  const trace::Tolerances tolerances = read_tolerances(options.tolerances, program);
  const std::uint32_t step_limit = step_limit_of_files(options.input);
  const std::optional<trace::RecordedSignals> inputs =
      read_signals(options.inputs, program, trace::SignalPurpose::Inputs, step_limit, messages);
  std::optional<trace::RecordedSignals> reference =
      read_signals(options.against, program, trace::SignalPurpose::Reference, step_limit, messages);

  logic::Horizon length = queries.empty() ? query_set.horizons().back() : query_set.horizon(queries.front());
  simulation::RunRules rules = request.rules;
  if (!length && (inputs || reference)) {
    length = std::max(inputs ? inputs->last_step : 0, reference ? reference->last_step : 0);
    if (!program.model.can_halt()) {
      query_set = with_horizon(request, *length);
      rules.max_steps = std::clamp(
          *length, 1U,
          rules.max_steps);  // A bounded operator must not be judged on inputs that were not recorded.
    }
  }
  if (!length && (queries.empty() || (!program.model.can_halt() && !chooses_properties(options)))) {
    queries = drop_queries_needing_horizon(request, queries, *group, messages);
    if (!options.input.max_steps && (queries.empty() || !names_a_run(options)))
      rules.max_steps = default_preview_steps;
  }

  const auto mentions_fault = [&](std::size_t query) { return query_set.property(query).mentions_fault; };
  smc::SimulatedRun simulation{
      .model_name = request.input.model.name,
      .replay = {query_set, queries, rules, run, length,
                 inputs ? trace::as_recording(*inputs, program.model) : simulation::InputRecording{}, tuning},
      .expects_fault = !queries.empty() && std::ranges::all_of(queries, mentions_fault),
      .shown = std::move(shown),
      .reference = std::move(reference)};
  if (length && !chooses_properties(options) && !options.run && !simulation.replay.fault())
    simulation.last_shown = *length;
  for (const std::size_t query : queries) simulation.labels.push_back(query_set.title(query));
  if (simulation.reference)
    simulation.comparison = trace::compare(simulation.trace(), *simulation.reference, tolerances);
  return simulation;
}

}  // namespace assay::campaign
