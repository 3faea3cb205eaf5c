#include "kernel/smc/query_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/frontends/languages/languages.h"
#include "kernel/smc/methods/choice_detection.h"
#include "kernel/smc/methods/failure_biasing.h"
#include "kernel/smc/methods/pilot.h"
#include "kernel/smc/methods/rare_event_pilot.h"
#include "kernel/smc/methods/tabular_scheduler.h"
#include "kernel/smc/solver_state.h"
#include "kernel/support/option.h"
#include "kernel/support/text.h"

namespace assay::smc {
namespace {

bool allows_runs(const CheckRequest& request) {
  // A probability with a smaller absolute half-width would need more than the limit of runs.
  constexpr double min_half_width = 1e-7;
  const stats::Precision& precision = request.goal.precision;
  if (request.input.approach != frontends::Approach::Automatic)
    return request.input.approach == frontends::Approach::Sample;
  return precision.relative || precision.half_width.value_or(1) >= min_half_width;
}

/// A scheduler's table makes the model a chain, whose properties are read as for a uniform scheduler.
std::unique_ptr<frontends::ParsedModel> load_model(const CheckRequest& request) {
  if (!request.scheduler_table) return languages::load_model(request.input);
  if (languages::is_read_as_requirements(request.input.model))
    reject(Option::Scheduler,
           fmt::format("{} takes a file only for PRISM and JANI models", Option::Scheduler));
  frontends::Input input = request.input;
  input.has_uniform_scheduler = true;
  return languages::load_model(input);
}

void require_sampling(const logic::Query& query, const Span& span) {
  if (!needs_solver(query)) return;
  reject(span, "this property cannot be sampled, but only solved",
         fmt::format("check it without options of sampling, such as {}", Option::Runs));
}

}  // namespace

simulation::RunStart QueryGroup::start_of(std::uint64_t seed, std::uint64_t run,
                                          simulation::VariableValue& parameter_value) const {
  return method_parameter ? biased_start(*method_parameter, tuning, seed, run, methods::StreamPhase::Plain,
                                         parameter_value)
                          : simulation::RunStart{run};
}

void QueryGroup::throw_errors() const {
  Diagnostics errors;
  for (const Member& member : members) {
    if (member.error) errors.add(*member.error);
  }
  errors.throw_if_any();
}

QuerySet::QuerySet(const CheckRequest& request)
    : parsed_model_(load_model(request)),
      horizons_(request.horizons.begin(), request.horizons.end()),
      reward_bound_(request.reward_bound),
      rules_(request.rules),
      goal_(request.goal),
      options_(request.methods),
      grid_(axes(),
            std::max<std::size_t>(horizons_.size(), 1) * std::max<std::size_t>(properties().size(), 1),
            frontends::max_queries),
      approach_(request.input.approach),
      may_sample_(allows_runs(request)),
      saves_scheduler_(request.saves_scheduler) {
  if (request.scheduler_table) scheduler_table_ = whole_span(*request.scheduler_table);
  if (horizons_.empty()) horizons_.emplace_back();
  for (std::size_t point = 0;
       approach_ == frontends::Approach::Automatic && point < grid_.size() && !is_script_; ++point)
    is_script_ = parsed_model_->tick(grid_[point]).has_value();
  // Queries may share runs or states if they have the same model, and wait for the same task of the solver.
  using GroupKey = std::pair<std::vector<ir::Value>, double>;
  std::map<GroupKey, std::size_t> open_streams;
  std::map<GroupKey, std::size_t> open_solver_groups;
  stream_of_.resize(query_count());
  for (std::size_t query = 0; query < query_count(); ++query) {
    if (property(query).is_compound || is_repetition(query)) continue;
    GroupKey key{constants(query), first_solver_work(query)};
    for (std::size_t i = 0; i < key.first.size(); ++i)
      key.first[i] = axes()[i].affects_model ? key.first[i] : 0;
    if (key.second > 0) {
      const auto [entry, is_new] = open_solver_groups.try_emplace(key, solver_groups_.size());
      (is_new ? solver_groups_.emplace_back() : solver_groups_[entry->second]).push_back(query);
      if (!may_sample_ || property(query).needs_solver) continue;
    }
    std::size_t stream = streams_.size();
    if (initial_tuning(query).is_finished()) {
      const auto [entry, is_new] = open_streams.try_emplace(std::move(key), stream);
      if (!is_new && streams_[entry->second].size() == request.max_queries_per_stream) entry->second = stream;
      stream = entry->second;
    }
    (stream == streams_.size() ? streams_.emplace_back() : streams_[stream]).push_back(query);
    stream_of_[query] = static_cast<WorkStreamId>(stream);
  }
}

bool QuerySet::is_repetition(std::size_t query) const { return first_filter_instance(query) != query; }

double QuerySet::first_solver_work(std::size_t query) const {
  const frontends::Property& requested = property(query);
  if (approach_ == frontends::Approach::Sample) return 0;
  if (!may_sample_ || requested.needs_solver) return solver_work::unlimited;
  if (is_script_) return 0;
  if (requested.optimum != Optimum::None) return solver_work::unlimited;
  return requested.is_reward || requested.is_long_run ? solver_work::first_turn : 0;
}

/// The runs of a script can show a violation or a fault to the user, and a numerical solution cannot. So a
/// script must be forecast to need far more steps before the solver gets a turn.
double QuerySet::min_steps_for_solver(std::size_t query) const {
  if (approach_ == frontends::Approach::Sample || (is_script_ && property(query).optimum != Optimum::None))
    return ir::infinity;
  return is_script_ ? 1e11 : 3e7;
}

bool QuerySet::is_soon_solved(std::size_t query) const {
  return first_solver_work(query) > 0 || (approach_ != frontends::Approach::Sample && !is_script_);
}

std::string QuerySet::hint_at_sampling() const {
  if (approach_ == frontends::Approach::Solve)
    return fmt::format("without {} solve, it is sampled", Option::Method);
  return fmt::format("with a wider {}, it is sampled", Option::Epsilon);
}

const frontends::Property& QuerySet::property(std::size_t query) const {
  return properties()[query % properties().size()];
}

logic::Horizon QuerySet::horizon(std::size_t query) const {
  return horizons_[query / properties().size() % horizons_.size()];
}

std::optional<std::string> QuerySet::initial_state_name(std::size_t query) const {
  if (axes().empty() || axes().back().initial_states.empty()) return std::nullopt;
  return axes().back().initial_states.at(static_cast<std::size_t>(constants(query).back()));
}

std::string QuerySet::format_point(std::size_t query) const {
  std::string text = format_constants(query);
  if (!initial_state_name(query)) return text;
  if (property(query).filter == logic::FilterOperator::None)
    return fmt::format("{} ({})", text, *initial_state_name(query));
  return text.substr(0, text.rfind('=') + 1) + "all";
}

std::vector<std::size_t> QuerySet::sampled_queries() const {
  std::vector<std::size_t> sampled;
  for (std::size_t query = 0; query < query_count(); ++query) {
    if (!property(query).is_compound) sampled.push_back(query);
  }
  return sampled;
}

bool QuerySet::is_result(std::size_t query) const {
  const frontends::Property& requested = property(query);
  return !requested.is_term &&
         (requested.filter == logic::FilterOperator::None || point(query) % initial_state_count() == 0);
}

std::vector<std::size_t> QuerySet::filter_instances(std::size_t compound) const {
  if (property(compound).filter == logic::FilterOperator::None) return {compound};
  const std::size_t stride = horizons_.size() * properties().size();
  std::vector<std::size_t> instances(initial_state_count());
  const std::size_t first = first_filter_instance(compound);
  for (std::size_t i = 0; i < instances.size(); ++i) instances[i] = first + i * stride;
  return instances;
}

std::size_t QuerySet::first_filter_instance(std::size_t compound) const {
  if (property(compound).filter == logic::FilterOperator::None) return compound;
  return compound - point(compound) % initial_state_count() * horizons_.size() * properties().size();
}

std::size_t QuerySet::compound_of(std::size_t query) const {
  while (property(query).is_term) --query;
  return query;
}

std::vector<std::size_t> QuerySet::terms_of(std::size_t compound) const {
  std::vector<std::size_t> terms;
  for (const std::size_t instance : filter_instances(compound)) {
    for (std::size_t i = 1; i <= property(compound).term_count; ++i) terms.push_back(instance + i);
  }
  return terms;
}

std::uint32_t QuerySet::term_count_of(std::size_t query) const {
  if (!property(query).is_term) return 1;
  const frontends::Property& compound = property(compound_of(query));
  return static_cast<std::uint32_t>(
      compound.term_count * (compound.filter == logic::FilterOperator::None ? 1 : initial_state_count()));
}

frontends::CompoundExpression QuerySet::lower_compound(std::size_t compound) const {
  if (property(compound).filter != logic::FilterOperator::None && initial_state_name(compound) &&
      initial_state_count() < axes().back().initial_states.size())
    reject(property(compound).span, "this filter is over all initial states",
           fmt::format("leave 'init' out of {}", Option::Const));
  return parsed_model_->lower_compound({compound % properties().size(), constants(compound)});
}

methods::Tuning QuerySet::initial_tuning(std::size_t query) const {
  const frontends::Property& requested = property(query);
  return methods::initial_tuning(options_, requested.optimum, requested.is_long_run,
                                 !requested.is_reward && !requested.is_compound);
}

frontends::LoweredModel QuerySet::lower(std::span<const std::size_t> queries) const {
  std::vector<frontends::QueryRequest> requested;
  for (const std::size_t query : queries) {
    requested.push_back({query % properties().size(), constants(query)});
  }
  frontends::LoweredModel lowered =
      parsed_model_->lower(grid_[queries.empty() ? 0 : point(queries.front())], requested);
  if (scheduler_table_) methods::apply_scheduler_table(lowered.model, *scheduler_table_);
  return lowered;
}

std::optional<ir::Period> QuerySet::common_tick() const {
  std::optional<ir::Period> common;
  for (std::size_t point = 0; point < grid_.size(); ++point) {
    const std::optional<ir::Period> tick = parsed_model_->tick(grid_[point]);
    if (tick && common && tick->seconds() != common->seconds()) return std::nullopt;
    if (tick) common = tick;
  }
  return common;
}

std::span<const methods::AssumedDistribution> QuerySet::assumed_distributions(std::size_t query) const {
  if (options_.scheduler || property(query).optimum != Optimum::None) return {};
  if (!assumed_distributions_) assumed_distributions_ = find_assumed_distributions();
  return *assumed_distributions_;
}

std::span<const methods::AssumedDistribution> QuerySet::assumed_distributions() const {
  const auto plain = std::ranges::find(properties(), Optimum::None, &frontends::Property::optimum);
  if (plain == properties().end()) return {};
  return assumed_distributions(static_cast<std::size_t>(plain - properties().begin()));
}

/// The first point at which the model is valid represents all points. Only a language with ticks has
/// nondeterministic draws.
std::vector<methods::AssumedDistribution> QuerySet::find_assumed_distributions() const {
  const bool is_model_swept = std::ranges::any_of(
      axes(), [](const frontends::SweepAxis& axis) { return axis.affects_model && axis.values.size() > 1; });
  for (std::size_t point = 0; point < grid_.size(); ++point) {
    if (!parsed_model_->tick(grid_[point])) continue;
    try {
      return methods::assumed_distributions(parsed_model_->lower(grid_[point], {}).model, !is_model_swept);
    } catch (const InputError&) {
      continue;  // The results at that point report the error.
    }
  }
  return {};
}

methods::QueryContext QuerySet::query_context(std::size_t query) const {
  frontends::LoweredModel lowered = lower({&query, 1});
  if (const auto* error = std::get_if<InputError>(&lowered.queries.front())) throw *error;
  require_sampling(std::get<logic::Query>(lowered.queries.front()), property(query).span);
  return {std::move(lowered.model),
          std::get<logic::Query>(std::move(lowered.queries.front())),
          horizon(query),
          property(query).span,
          lowered.importance,
          rules_,
          options_,
          goal_.precision.half_width,
          goal_.precision.relative,
          property(query).optimum};
}

std::unique_ptr<QueryGroup> QuerySet::make_group(std::span<const std::size_t> queries,
                                                 const std::optional<methods::Tuning>& tuning) const {
  if (tuning && tuning->is_weighted()) return make_rare_event_group(queries.front(), *tuning);
  const methods::Tuning settings =
      tuning.value_or(methods::initial_tuning(options_, Optimum::None, false, false));
  frontends::LoweredModel lowered = lower(queries);
  const bool is_nondeterministic = methods::has_nondeterministic_choices(lowered.model);
  if (options_.scheduler && !is_nondeterministic)
    reject(fmt::format("this model leaves no choice to {}", Option::Scheduler));
  // A query that stops at choices has had a pilot, so it is alone in its group.
  std::optional<methods::ChoiceConditions> choices;
  if (const auto* const query = std::get_if<logic::Query>(queries.empty() ? nullptr : lowered.queries.data()))
    choices = prepare_choices(lowered.model, settings, *query, horizon(queries.front()),
                              property(queries.front()).optimum);
  const std::optional<methods::SchedulerParameters> scheduler_parameters =
      apply_scheduler(lowered.model, settings);
  auto group = std::make_unique<QueryGroup>(QueryGroup{.program = ir::Program(std::move(lowered.model)),
                                                       .tuning = settings,
                                                       .scheduler_parameters = scheduler_parameters});
  ir::Program& program = group->program;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    QueryGroup::Member& member = group->members.emplace_back(
        QueryGroup::Member{.monitor = program.monitors.size(), .horizon = horizon(queries[i])});
    try {
      if (const auto* error = std::get_if<InputError>(&lowered.queries[i])) throw *error;
      add_member(*group, queries[i], std::get<logic::Query>(std::move(lowered.queries[i])),
                 is_nondeterministic && !choices);
      if (choices) methods::stop_at_choices(program, *choices);
    } catch (const InputError& error) {
      member.error = error;
    }
  }
  if (program.model.fault() && horizons_.front() && !queries.empty()) {
    group->horizon_monitor = program.monitors.size();
    logic::add_horizon_monitor(program,
                               std::ranges::max(group->members, {}, &QueryGroup::Member::horizon).horizon);
  }
  return group;
}

/// Fills in the group's last member, and adds its monitor to the program.
void QuerySet::add_member(QueryGroup& group, std::size_t query, logic::Query lowered_query,
                          bool is_nondeterministic) const {
  const frontends::Property& requested = property(query);
  require_sampling(lowered_query, requested.span);
  QueryGroup::Member& member = group.members.back();
  stats::EstimatedQuantity& quantity = member.quantity;
  quantity.threshold = lowered_query.threshold;
  quantity.optimum = is_nondeterministic ? requested.optimum : Optimum::None;
  quantity.term_count = term_count_of(query);
  quantity.pilot_found_no_path = group.tuning.pilot_found_no_path;
  // With plain runs, this only says whether a relative precision refers to p or to 1 - p.
  quantity.is_complement = group.tuning.is_complement && goal_.precision.relative && !lowered_query.threshold;
  if (lowered_query.long_run() != nullptr) quantity.sampling = stats::SamplingMethod::BatchMeans;
  if (options_.is_rare && !requested.is_reward && quantity.optimum != Optimum::None && !options_.scheduler) {
    reject(requested.span,
           fmt::format("{} cannot search for a scheduler, since plain runs would not tell them apart",
                       Option::Rare),
           fmt::format("name one with {}, such as the best for a likelier event", Option::Scheduler));
  }

  add_batch_variables(group.program.model, lowered_query, group.tuning);
  if (const auto range = add_monitor(group.program, lowered_query, member.horizon, requested.span)) {
    quantity.is_reward = true;
    quantity.ceiling = std::min(range->high, std::max(reward_bound_, range->low));
    quantity.floor = range->low;
  }
  if (member.horizon) member.relevant_steps = relevant_steps(lowered_query, *member.horizon);
  member.has_adaptive_integration = group.program.model.has_adaptive_integration();
  member.counts_triggers = group.program.monitors.back().triggered.has_value();
  if (goal_.quantiles.empty() || lowered_query.threshold || requested.is_term ||
      quantity.sampling != stats::SamplingMethod::Plain)
    return;
  const std::optional<logic::SimplePath> path = record_hitting_time(group.program, lowered_query);
  quantity.has_distribution = quantity.is_reward || path;
  if (path && path->is_negated) member.distribution_verdict = simulation::RunVerdict::Violated;
}

std::unique_ptr<QueryGroup> QuerySet::make_rare_event_group(std::size_t query,
                                                            const methods::Tuning& tuning) const {
  const methods::QueryContext requested = query_context(query);
  methods::RareEventProgram rare = make_rare_program(requested, tuning);
  const stats::EstimatedQuantity quantity{
      .ceiling = tuning.sampling == stats::SamplingMethod::FailureBiasing ? methods::mixture_size : 1.0,
      .sampling = tuning.sampling,
      .is_complement = tuning.is_complement,
      .threshold = requested.query.threshold,
      .optimum =
          methods::has_nondeterministic_choices(requested.model) ? property(query).optimum : Optimum::None,
      .term_count = term_count_of(query),
      .pilot_lower_bound = tuning.pilot_lower_bound};
  const auto relevant =
      requested.horizon ? std::optional(relevant_steps(requested.query, *requested.horizon)) : std::nullopt;
  return std::make_unique<QueryGroup>(QueryGroup{
      .program = std::move(rare.program),
      .members = {{.quantity = quantity, .horizon = requested.horizon, .relevant_steps = relevant}},
      .tuning = tuning,
      .method_parameter = rare.method_parameter});
}

std::string QuerySet::title(std::size_t query) const {
  std::string text = printable(property(query).label());
  if (is_sweep()) text += " at " + format_point(query);
  if (horizons().size() > 1) text += fmt::format(" at horizon {}", *horizon(query));
  return text;
}

}  // namespace assay::smc
