#include "kernel/tesl/prefix_solver.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernel/statespace/distributed/shard_exchange.h"
#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

constexpr std::uint64_t states_per_shard = 48;
constexpr std::uint64_t max_level_shards = statespace::max_shard_count;
/// Beyond this number, each state keeps only one incoming edge.
constexpr std::uint64_t max_edges_kept = 4'000'000;

void add_to(InstantScenario& all, const InstantScenario& more) {
  all.literals.insert(all.literals.end(), more.literals.begin(), more.literals.end());
  all.tags.insert(all.tags.end(), more.tags.begin(), more.tags.end());
  all.equal_tags.insert(all.equal_tags.end(), more.equal_tags.begin(), more.equal_tags.end());
}

}  // namespace

PrefixSolver::PrefixSolver(const TeslScript& script, ClockIds counted_clocks, std::uint64_t counted_instants)
    : script_(script),
      counted_instants_(counted_instants),
      request_{.counted_clocks = std::move(counted_clocks)} {
  restart();
}

void PrefixSolver::add_constraint(std::uint32_t statement, std::uint64_t delay) {
  constraint_set_.constraints.push_back({statement, solved_instants_ + 1 + delay});
  needs_restart_ = true;
}

void PrefixSolver::prepare_for_scenario(const InstantScenario& scenario) {
  for (const auto& [clock, value] : scenario.tags)
    needs_restart_ = constraint_set_.given_tag_clocks.insert(clock).second || needs_restart_;
  for (const auto& [a, b] : scenario.equal_tags) {
    for (const ClockId clock : {a, b})
      needs_restart_ = constraint_set_.equated_tag_clocks.insert(clock).second || needs_restart_;
  }
}

void PrefixSolver::add_scenario(std::uint64_t instant, const InstantScenario& scenario,
                                std::optional<std::uint32_t> statement) {
  prepare_for_scenario(scenario);
  given_scenarios_.push_back({instant, scenario, statement});
  add_to(scenarios_[instant], scenario);
  needs_restart_ = needs_restart_ || instant <= length();
}

void PrefixSolver::step(const std::vector<TeslPolicy>& policies, const ClockIds& until) {
  const auto asks_for_dates = [](TeslPolicy policy) {
    return policy == TeslPolicy::MinimizeUnsolvedAffine || policy == TeslPolicy::SpeedupEventOcc;
  };
  for (ClockId clock = 0; std::ranges::any_of(policies, asks_for_dates) && clock < script_.clocks.size();
       ++clock) {
    if (script_.clocks[clock].is_time_scale) prepare_for_scenario({.tags = {{clock, 0}}});
  }
  queued_actions_.push_back({Action::Kind::Step, policies, until});
}

void PrefixSolver::stutter() { queued_actions_.push_back({Action::Kind::Stutter}); }
void PrefixSolver::keep_finished() { queued_actions_.push_back({Action::Kind::KeepFinished}); }

void PrefixSolver::select(const LevelHistory::Path& path) {
  const TeslRun run = reconstruct_run(path);
  for (std::size_t instant = 0; instant < run.instants.size(); ++instant) {
    InstantScenario seen;
    for (ClockId clock = 0; clock < run.instants[instant].size(); ++clock) {
      if (const char value = run.instants[instant][clock]; value != tick_free)
        seen.literals.push_back({clock, value == tick_present});
      if (const auto tag = script_.clocks[clock].is_time_scale ? run.tag(instant, clock) : std::nullopt)
        seen.tags.emplace_back(clock, *tag);
    }
    add_scenario(instant + 1, seen, std::nullopt);
  }
  Action& keep_action = queued_actions_.emplace_back(Action{Action::Kind::KeepOne});
  for (const LevelHistory::Step& step : path) keep_action.tick_outcomes.emplace_back(step.tick_outcomes);
}

void PrefixSolver::restart() {
  model_ = std::make_shared<TeslModel>(script_, constraint_set_);
  expander_ = std::make_unique<ShardExpander>(model_);
  queued_actions_.insert(queued_actions_.begin(), finished_actions_.begin(), finished_actions_.end());
  finished_actions_.clear();
  level_ = std::make_shared<PrefixLevel>(expander_->root(!request_.counted_clocks.empty()));
  statistics_ = level_->shards.front().statistics;
  history_ = {};
  solved_instants_ = edges_kept_ = 0;
  needs_restart_ = is_only_finished_ = false;
}

PrefixSolver::WorkStatus PrefixSolver::work(std::int64_t& effort, std::uint64_t memory) {
  if (needs_restart_ || model_->clocks.size() != script_.clocks.size()) restart();
  for (; !queued_actions_.empty(); finish_action()) {
    if (effort <= 0) return WorkStatus::EffortSpent;
    const Action& action = queued_actions_.front();
    report_work();
    if (statistics_.states == 0) continue;
    if (action.kind == Action::Kind::KeepFinished) {
      is_only_finished_ = true;
      continue;
    }
    if (action.kind == Action::Kind::Step) prepare_request(action);
    if (action.kind == Action::Kind::Step && statistics_.states > max_local_level_states)
      return WorkStatus::WideLevel;
    if (action.kind != Action::Kind::KeepOne) require_states();
    if (action.kind == Action::Kind::Step) expand_locally(memory);
    if (action.kind == Action::Kind::Stutter)
      set_level(std::make_shared<PrefixLevel>(stutter_level(*level_, is_only_finished_)));
    if (action.kind == Action::Kind::KeepOne) keep_one(action.tick_outcomes);

    effort -= static_cast<std::int64_t>(statistics_.edges + 1 + level_->shards.front().states.size() / 64);
  }
  return WorkStatus::Idle;
}

void PrefixSolver::require_states() const {
  if (!level_->has_states()) throw StatesMissing();
}

void PrefixSolver::finish_action() {
  Action& action = queued_actions_.front();
  if (!finished_actions_.empty() &&
      std::tie(finished_actions_.back().kind, finished_actions_.back().policies,
               finished_actions_.back().until, finished_actions_.back().tick_outcomes) ==
          std::tie(action.kind, action.policies, action.until, action.tick_outcomes)) {
    ++finished_actions_.back().repeat_count;
  } else {
    finished_actions_.push_back({action.kind, action.policies, action.until, action.tick_outcomes});
  }
  if (--action.repeat_count == 0) queued_actions_.pop_front();
}

void PrefixSolver::prepare_request(const Action& action) {
  const auto scenario = scenarios_.find(length() + 1);
  InstantRules& rules = request_.rules;
  rules.instant = solved_instants_ + 1;
  rules.scenario = scenario != scenarios_.end() ? scenario->second : InstantScenario{};
  rules.policies = action.policies;
  rules.until = action.until;
  request_.shard_count = static_cast<std::uint32_t>(
      std::min(std::bit_ceil(statistics_.states / states_per_shard), max_level_shards));
  // States may omit later dates (see `TeslModel::date_queues`) only while the level has one shard. The hash
  // of a state selects its shard and so decides the order of runs, which must not depend on that omission.
  // Two policies also need all pending dates.
  const auto reads_later_dates = [](TeslPolicy policy) {
    return policy == TeslPolicy::MinimizeFloatingTicks || policy == TeslPolicy::SpeedupEventOcc;
  };
  if (request_.shard_count > 1 || std::ranges::any_of(rules.policies, reads_later_dates))
    lists_all_dates_from_ = std::min(lists_all_dates_from_, rules.instant);
  rules.omits_later_dates = rules.instant < lists_all_dates_from_;
  const std::uint64_t states_before = length() > 1 ? history_.summary(length() - 2).states : 1;
  request_.keeps_all_edges =
      request_.counted_clocks.empty() &&
      edges_kept_ + statistics_.edges / states_before * statistics_.states < max_edges_kept + 2 * length();
  request_.expands_only_finished = is_only_finished_;
  request_.is_last = rules.instant == counted_instants_;
}

void PrefixSolver::expand_locally(std::uint64_t memory) {
  std::vector<ShardSuccessors> all_successors;
  all_successors.reserve(level_->shards.size());
  for (std::uint32_t shard = 0; shard < level_->shards.size(); ++shard)
    all_successors.push_back(
        expander_->expand(request_, shard, level_->shards[shard].states, memory / level_->shards.size()));
  auto next = std::make_shared<PrefixLevel>(
      PrefixLevel{{}, keep_best_scores(all_successors), request_.keeps_all_edges});
  for (std::uint32_t shard = 0; shard < request_.shard_count; ++shard)
    next->shards.push_back(merge_shard(all_successors, shard, request_.keeps_all_edges));
  ++solved_instants_;
  set_level(std::move(next));
}

void PrefixSolver::commit(std::shared_ptr<const PrefixLevel> next) {
  ++solved_instants_;
  set_level(std::move(next));
  finish_action();
}

void PrefixSolver::set_level(std::shared_ptr<const PrefixLevel> next) {
  level_ = std::move(next);
  statistics_ = {};
  for (const Shard& shard : level_->shards) statistics_.add(shard.statistics);
  edges_kept_ += statistics_.edges;
  history_.add(*level_, statistics_);
  is_only_finished_ = false;
}

void PrefixSolver::keep_one(const std::vector<std::string>& tick_outcomes) {
  if (length() == 0) return;
  LevelHistory::Path chosen;
  std::uint64_t passed = 0;
  for_each_path([&](const LevelHistory::Path& path) {
    const bool is_selected = std::ranges::equal(path, tick_outcomes, {}, &LevelHistory::Step::tick_outcomes);
    if (is_selected || chosen.empty()) chosen = path;
    return !is_selected && ++passed < max_runs_selectable;
  });
  if (chosen.empty()) return;
  require_states();
  LevelHistory kept;
  for (std::size_t i = 0; i + 1 < chosen.size(); ++i)
    kept.add({{single_node_shard({}, 0, chosen[i].cube, chosen[i].tick_outcomes)}}, {1, 1, 1});
  const LevelHistory::Step& last = chosen.back();
  auto level = std::make_shared<PrefixLevel>(
      PrefixLevel{{copy_node_to_shard(*level_, last.node, last.cube, last.tick_outcomes)}});
  history_ = std::move(kept);
  set_level(std::move(level));
}

bool PrefixSolver::has_finished_run() const {
  return statistics_.finished_runs > 0 && !model_->sporadics.contains(solved_instants_ + 1);
}

void PrefixSolver::for_each_path(const std::function<bool(const LevelHistory::Path&)>& visit) const {
  history_.for_each_path(is_only_finished_ ? IsFinished : 0, visit);
}

void PrefixSolver::for_each_run(const std::function<bool(const TeslRun&)>& visit) const {
  RunReconstructor reconstructor(script_, model_, scenarios_);
  for_each_path([&](const LevelHistory::Path& path) { return visit(reconstructor.reconstruct(path)); });
}

BudgetedReplayer::InstantSource PrefixSolver::instants_with(const ScenariosByInstant& scenarios,
                                                            bool has_policies) const {
  return [this, &scenarios, has_policies](const std::function<bool(const InstantRules&)>& visit) {
    std::uint64_t instant = 0;
    std::uint64_t solved = 0;
    for (const Action& action : finished_actions_) {
      for (std::uint64_t time = 0; time < action.repeat_count && instant < length(); ++time) {
        instant += action.kind == Action::Kind::Step || action.kind == Action::Kind::Stutter ? 1 : 0;
        if (action.kind != Action::Kind::Step) continue;
        const auto given = scenarios.find(instant);
        if (!visit({++solved, given != scenarios.end() ? given->second : InstantScenario{},
                    has_policies ? action.policies : std::vector<TeslPolicy>{}, action.until}))
          return;
      }
    }
  };
}

bool PrefixSolver::is_satisfiable_with(const ScenariosByInstant& more) const {
  ConstraintSet constraint_set = constraint_set_;
  ScenariosByInstant scenarios = scenarios_;
  for (const auto& [instant, scenario] : more) {
    add_to(scenarios[instant], scenario);
    for (const auto& [clock, value] : scenario.tags) constraint_set.given_tag_clocks.insert(clock);
  }
  BudgetedReplayer replayer(script_);
  const bool is_unsatisfiable = replayer.proves_unsatisfiable(constraint_set, instants_with(scenarios, true));
  check_for_stop();  // The result must not depend on when the solver was stopped.
  return !is_unsatisfiable && !replayer.has_given_up();
}

TeslUnsatCore PrefixSolver::find_unsat_core() const {
  TeslUnsatCore core{length()};
  BudgetedReplayer replayer(script_);
  const std::size_t constraints = constraint_set_.constraints.size();
  const auto is_unsatisfiable = [&](const std::vector<std::size_t>& kept) {
    ConstraintSet constraint_set{{}, constraint_set_.given_tag_clocks, constraint_set_.equated_tag_clocks};
    ScenariosByInstant scenarios;
    for (const std::size_t item : kept) {
      if (item < constraints) constraint_set.constraints.push_back(constraint_set_.constraints[item]);
      if (item >= constraints)
        add_to(scenarios[given_scenarios_[item - constraints].instant],
               given_scenarios_[item - constraints].scenario);
    }
    return replayer.proves_unsatisfiable(constraint_set, instants_with(scenarios, core.needs_policy));
  };
  std::vector<std::size_t> all(constraints + given_scenarios_.size());
  std::iota(all.begin(), all.end(), 0);
  core.needs_policy = !is_unsatisfiable(all);
  if (core.needs_policy && !is_unsatisfiable(all)) return {length(), {}, false};
  for (const std::size_t item : minimal_subset(all.size(), is_unsatisfiable)) {
    const std::optional<std::uint32_t> statement = item < constraints
                                                       ? constraint_set_.constraints[item].statement
                                                       : given_scenarios_[item - constraints].statement;
    if (statement) core.statements.push_back(*statement);
  }
  std::ranges::sort(core.statements);
  core.is_minimal = !replayer.has_given_up() && !stop_condition()();
  return core;
}

}  // namespace assay::tesl
