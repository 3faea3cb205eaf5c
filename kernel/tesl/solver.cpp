#include "kernel/tesl/solver.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

/// A level with more states than this is worth sending to the workers.
constexpr std::uint64_t widest_here = 400;
constexpr std::uint64_t states_per_shard = 48;
constexpr std::uint64_t most_shards = 256;
/// Beyond this number, each state keeps only one incoming edge.
constexpr std::uint64_t most_edges_kept = 4'000'000;

void add_to(Scenario& all, const Scenario& more) {
  all.literals.insert(all.literals.end(), more.literals.begin(), more.literals.end());
  all.tags.insert(all.tags.end(), more.tags.begin(), more.tags.end());
  all.equal_tags.insert(all.equal_tags.end(), more.equal_tags.begin(), more.equal_tags.end());
}

}  // namespace

Solver::Solver(const Script& script, Clocks counted, std::uint64_t counted_instants)
    : script_(script), counted_instants_(counted_instants), order_{.counted = std::move(counted)} {
  begin_again();
}

void Solver::enact(std::uint32_t statement, std::uint64_t later) {
  recipe_.constraints.push_back({statement, solved_ + 1 + later});
  is_stale_ = true;
}

void Solver::expect(const Scenario& scenario) {
  for (const auto& [clock, value] : scenario.tags)
    is_stale_ = recipe_.dated.insert(clock).second || is_stale_;
  for (const auto& [a, b] : scenario.equal_tags) {
    for (const Clock clock : {a, b}) is_stale_ = recipe_.related.insert(clock).second || is_stale_;
  }
}

void Solver::observe(std::uint64_t instant, const Scenario& scenario,
                     std::optional<std::uint32_t> statement) {
  expect(scenario);
  given_.push_back({instant, scenario, statement});
  add_to(scenarios_[instant], scenario);
  is_stale_ = is_stale_ || instant <= length();
}

void Solver::step(const std::vector<Policy>& policies, const Clocks& until) {
  const auto asks_for_dates = [](Policy policy) {
    return policy == Policy::MinimizeUnsolvedAffine || policy == Policy::SpeedupEventOcc;
  };
  for (Clock clock = 0; std::ranges::any_of(policies, asks_for_dates) && clock < script_.clocks.size();
       ++clock) {
    if (script_.clocks[clock].is_scale) expect({.tags = {{clock, 0}}});
  }
  to_do_.push_back({Action::Kind::Step, policies, until});
}

void Solver::stutter() { to_do_.push_back({Action::Kind::Stutter}); }
void Solver::keep_finished() { to_do_.push_back({Action::Kind::KeepFinished}); }

void Solver::select(const History::Path& path) {
  const Run run = run_of(path);
  for (std::size_t instant = 0; instant < run.instants.size(); ++instant) {
    Scenario seen;
    for (Clock clock = 0; clock < run.instants[instant].size(); ++clock) {
      if (const char value = run.instants[instant][clock]; value != free_value)
        seen.literals.push_back({clock, value == ticks});
      if (const auto tag = script_.clocks[clock].is_scale ? run.tag(instant, clock) : std::nullopt)
        seen.tags.emplace_back(clock, *tag);
    }
    observe(instant + 1, seen, std::nullopt);
  }
  Action& keeping = to_do_.emplace_back(Action{Action::Kind::KeepOne});
  for (const History::Step& step : path) keeping.fates.emplace_back(step.fates);
}

void Solver::begin_again() {
  model_ = std::make_shared<Model>(script_, recipe_);
  expander_ = std::make_unique<Expander>(model_);
  to_do_.insert(to_do_.begin(), done_.begin(), done_.end());
  done_.clear();
  level_ = std::make_shared<Level>(expander_->root(!order_.counted.empty()));
  figures_ = level_->shards.front().figures;
  history_ = {};
  solved_ = edges_kept_ = 0;
  is_stale_ = is_only_finished_ = false;
}

Solver::Pause Solver::work(std::int64_t& effort, std::uint64_t memory) {
  if (is_stale_ || model_->clocks.size() != script_.clocks.size()) begin_again();
  for (; !to_do_.empty(); conclude_action()) {
    if (effort <= 0) return Pause::Tired;
    const Action& action = to_do_.front();
    report_work();
    if (figures_.states == 0) continue;
    if (action.kind == Action::Kind::KeepFinished) {
      is_only_finished_ = true;
      continue;
    }
    if (action.kind == Action::Kind::Step) plan_step(action);
    if (action.kind == Action::Kind::Step && figures_.states > widest_here) return Pause::WideLevel;
    has_read_wide_level_ = true;
    if (action.kind == Action::Kind::Step) step_here(memory);
    if (action.kind == Action::Kind::Stutter)
      enter(std::make_shared<Level>(stuttered(*level_, is_only_finished_)));
    if (action.kind == Action::Kind::KeepOne) keep_one(action.fates);

    effort -= static_cast<std::int64_t>(figures_.edges + 1 + level_->shards.front().states.size() / 64);
  }
  return Pause::Idle;
}

void Solver::conclude_action() {
  Action& action = to_do_.front();
  if (!done_.empty() &&
      std::tie(done_.back().kind, done_.back().policies, done_.back().until, done_.back().fates) ==
          std::tie(action.kind, action.policies, action.until, action.fates)) {
    ++done_.back().times;
  } else {
    done_.push_back({action.kind, action.policies, action.until, action.fates});
  }
  if (--action.times == 0) to_do_.pop_front();
}

void Solver::plan_step(const Action& action) {
  const auto scenario = scenarios_.find(length() + 1);
  Rules& rules = order_.rules;
  rules.instant = solved_ + 1;
  rules.scenario = scenario != scenarios_.end() ? scenario->second : Scenario{};
  rules.policies = action.policies;
  rules.until = action.until;
  order_.shards =
      static_cast<std::uint32_t>(std::min(std::bit_ceil(figures_.states / states_per_shard), most_shards));
  const std::uint64_t states_before = length() > 1 ? history_.census(length() - 2).states : 1;
  order_.keeps_all_edges =
      order_.counted.empty() &&
      edges_kept_ + figures_.edges / states_before * figures_.states < most_edges_kept + 2 * length();
  order_.takes_only_finished = is_only_finished_;
  order_.is_last = rules.instant == counted_instants_;
}

void Solver::step_here(std::uint64_t memory) {
  std::vector<Harvest> harvests;
  harvests.reserve(level_->shards.size());
  for (std::uint32_t shard = 0; shard < level_->shards.size(); ++shard)
    harvests.push_back(
        expander_->expand(order_, shard, level_->shards[shard].states, memory / level_->shards.size()));
  auto next = std::make_shared<Level>(Level{{}, keep_best(harvests), order_.keeps_all_edges});
  std::vector<std::string_view> pieces(harvests.size());
  for (std::uint32_t shard = 0; shard < order_.shards; ++shard) {
    for (std::size_t i = 0; i < harvests.size(); ++i) pieces[i] = harvests[i].pieces[shard];
    next->shards.push_back(merge(pieces, order_.keeps_all_edges));
  }
  ++solved_;
  enter(std::move(next));
}

void Solver::commit(std::shared_ptr<const Level> next) {
  ++solved_;
  enter(std::move(next));
  conclude_action();
  has_read_wide_level_ = false;
}

void Solver::enter(std::shared_ptr<const Level> next) {
  level_ = std::move(next);
  figures_ = {};
  for (const Shard& shard : level_->shards) figures_.add(shard.figures);
  edges_kept_ += figures_.edges;
  history_.add(*level_, figures_);
  is_only_finished_ = false;
}

void Solver::keep_one(const std::vector<std::string>& fates) {
  if (length() == 0) return;
  History::Path chosen;
  std::uint64_t passed = 0;
  for_each_path([&](const History::Path& path) {
    const bool is_it = std::ranges::equal(path, fates, {}, &History::Step::fates);
    if (is_it || chosen.empty()) chosen = path;
    return !is_it && ++passed < most_runs_selectable;
  });
  if (chosen.empty()) return;
  History kept;
  for (std::size_t i = 0; i + 1 < chosen.size(); ++i)
    kept.add({{shard_of_one({}, 0, chosen[i].cube, chosen[i].fates)}}, {1, 1, 1});
  const History::Step& last = chosen.back();
  auto level = std::make_shared<Level>(Level{{shard_of_node(*level_, last.node, last.cube, last.fates)}});
  history_ = std::move(kept);
  enter(std::move(level));
}

bool Solver::has_finished_run() const {
  return figures_.finished_runs > 0 && !model_->sporadics.contains(solved_ + 1);
}

void Solver::for_each_path(const std::function<bool(const History::Path&)>& visit) const {
  history_.for_each_path(is_only_finished_ ? IsFinished : 0, visit);
}

void Solver::for_each_run(const std::function<bool(const Run&)>& visit) const {
  RunMaker maker(script_, model_, scenarios_);
  for_each_path([&](const History::Path& path) { return visit(maker.make(path)); });
}

Replayer::Instants Solver::instants_with(const Scenarios& scenarios, bool has_policies) const {
  return [this, &scenarios, has_policies](const std::function<bool(const Rules&)>& take) {
    std::uint64_t instant = 0;
    std::uint64_t solved = 0;
    for (const Action& action : done_) {
      for (std::uint64_t time = 0; time < action.times && instant < length(); ++time) {
        instant += action.kind == Action::Kind::Step || action.kind == Action::Kind::Stutter ? 1 : 0;
        if (action.kind != Action::Kind::Step) continue;
        const auto given = scenarios.find(instant);
        if (!take({++solved, given != scenarios.end() ? given->second : Scenario{},
                   has_policies ? action.policies : std::vector<Policy>{}, action.until}))
          return;
      }
    }
  };
}

bool Solver::would_survive(const Scenarios& more) const {
  Recipe recipe = recipe_;
  Scenarios scenarios = scenarios_;
  for (const auto& [instant, scenario] : more) {
    add_to(scenarios[instant], scenario);
    for (const auto& [clock, value] : scenario.tags) recipe.dated.insert(clock);
  }
  Replayer replayer(script_);
  const bool dies = replayer.dies(recipe, instants_with(scenarios, true));
  check_for_stop();  // The result must not depend on when the solver was stopped.
  return !dies && !replayer.has_given_up();
}

Conflict Solver::explain() const {
  Conflict conflict{length()};
  Replayer replayer(script_);
  const std::size_t constraints = recipe_.constraints.size();
  const auto dies = [&](const std::vector<std::size_t>& kept) {
    Recipe recipe{{}, recipe_.dated, recipe_.related};
    Scenarios scenarios;
    for (const std::size_t item : kept) {
      if (item < constraints) recipe.constraints.push_back(recipe_.constraints[item]);
      if (item >= constraints)
        add_to(scenarios[given_[item - constraints].instant], given_[item - constraints].scenario);
    }
    return replayer.dies(recipe, instants_with(scenarios, conflict.needs_policy));
  };
  std::vector<std::size_t> all(constraints + given_.size());
  std::iota(all.begin(), all.end(), 0);
  conflict.needs_policy = !dies(all);
  if (conflict.needs_policy && !dies(all)) return {length(), {}, false};
  for (const std::size_t item : minimal_subset(all.size(), dies)) {
    const std::optional<std::uint32_t> statement =
        item < constraints ? recipe_.constraints[item].statement : given_[item - constraints].statement;
    if (statement) conflict.statements.push_back(*statement);
  }
  std::ranges::sort(conflict.statements);
  conflict.is_minimal = !replayer.has_given_up() && !stop_condition()();
  return conflict;
}

}  // namespace assay::tesl
