#include "kernel/requirements/reachability/guided_search.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernel/ir/interpreter_cost.h"
#include "kernel/requirements/reachability/branch_distance.h"
#include "kernel/simulation/boundary_draw.h"

namespace assay::reachability {
namespace {

constexpr std::uint32_t max_run_length = 100'000;
constexpr int max_assumption_tries = 30;
constexpr std::size_t max_archive_size = 2000;
// Of this many random archive entries, the least visited one is chosen.
constexpr int tournament_size = 8;
constexpr double max_counter_range = 16;
constexpr std::size_t max_counters = 8;
constexpr double step_overhead = 300;                // The operations that the search adds to each step.
constexpr double max_unrolled_operations = 100'000;  // Limits the code that Z3 is given.
constexpr std::uint32_t optional_target_depth = 3;
constexpr double rounding_tolerance = 1e-9;
/// One record of the ReplayLog covers about this much work.
constexpr double operations_per_logged_step = 5e7;

/// Everything that a random walk depends on. The log stores this, so that the walk can be repeated.
struct WalkStart {
  std::size_t node;
  std::uint32_t length;
  simulation::RandomStream::Words choices, draws;
};

void put_assignment(const PartialAssignment& assignment, WordBuffer& record) {
  record.put(assignment.size());
  for (const auto& [variable, value] : assignment) {
    record.put(variable);
    record.put(value);
  }
}

PartialAssignment get_assignment(WordReader& record) {
  PartialAssignment assignment(record.get<std::size_t>());
  for (auto& entry : assignment) entry = {record.get<ir::VarId>(), record.get<ir::Value>()};
  return assignment;
}

simulation::RandomStream get_stream(WordReader& record) {
  return simulation::RandomStream(record.get<simulation::RandomStream::Words>());
}

}  // namespace

GuidedSearch::GuidedSearch(const InstrumentedModel& instrumented, SearchSpace space,
                           std::vector<SearchTarget> targets, std::uint64_t seed,
                           const smt::SolverBudget& solver_budget, statespace::ReplayLog& log)
    : instrumented_(instrumented),
      space_(std::move(space)),
      targets_(std::move(targets)),
      solver_budget_(solver_budget),
      log_(log),
      draws_(Footprint(instrumented, space_.start + space_.step).draws),
      step_cost_(interpreter_operations(instrumented.model, space_.step)),
      targets_by_site_(instrumented.site_count),
      runner_(instrumented.model),
      random_(seed, 1),
      best_(targets_.size()),
      open_target_count_(
          static_cast<std::size_t>(std::ranges::count_if(targets_, &SearchTarget::is_sought))) {
  for (std::size_t target = 0; target < targets_.size(); ++target) {
    for (const auto& [site, condition] : targets_[target].goal)
      targets_by_site_[index(site)].emplace_back(target, condition);
  }
  for (const InstrumentedModel::Datum& datum : instrumented.data) {
    if (datum.kind != InstrumentedModel::Datum::Kind::Variable || datum.variables.size != 1 ||
        counters_.size() == max_counters)
      continue;
    const ir::Variable& variable = instrumented.model[datum.variables.first];
    if (variable.type == ir::Type::Int && variable.range.high - variable.range.low <= max_counter_range)
      counters_.push_back(datum.variables.first);
  }
  runner_.reset(seed);
  runner_.set_probe_callback([this](ir::SiteId site) { on_probe(site); });
}

void GuidedSearch::on_probe(ir::SiteId site) {
  const ir::ExprPool& pool = instrumented_.model.expressions;
  for (const auto& [target, condition] : targets_by_site_[index(site)]) {
    // A target that has been reached is recorded again only for a shorter run.
    const TargetProgress& best = best_[target].progress;
    if (best.distance == 0 && best.steps <= next_step()) continue;
    distance_work_ += pool[condition].size;
    const double distance = branch_distance(pool, condition, runner_.state());
    if ((distance > 0 && distance >= best.distance) || distance >= step_progress_[target].distance) continue;
    TargetProgress& progress = step_progress_[target] = {distance, next_step()};
    if (distance > 0) continue;
    for (const ir::VarId id : pool.variables_read({condition}))
      progress.watched_values.emplace_back(id, runner_[id]);
  }
}

void GuidedSearch::restore(const RestartPoint& restart_point, std::size_t driver) {
  nodes_.resize(kept_nodes_);
  if (restart_point.state) {
    last_snapshot_ = restart_point.state;
    runner_.restore(*last_snapshot_);
  } else {
    runner_.restore(runner_.initial_state());
  }
  current_node_ = restart_point.node;
  driver_ = current_node_ == no_node ? driver : nodes_[current_node_].driver;
}

GuidedSearch::StepOutcome GuidedSearch::take_step(PartialAssignment given) {
  const std::uint32_t step = next_step();
  if (step > max_run_length || (!space_.drivers.empty() && step >= space_.drivers[driver_].size()))
    return StepOutcome::Faulted;
  if (!space_.drivers.empty()) std::ranges::copy(space_.drivers[driver_][step], std::back_inserter(given));
  const bool has_assumption = space_.assumption && step > 0;
  const ir::State before =
      has_assumption ? ir::State(runner_.state().begin(), runner_.state().end()) : ir::State{};
  step_progress_.clear();
  const std::optional<simulation::RunError> fault =
      runner_.run(step == 0 ? space_.start : space_.step, given);
  if (has_assumption && !runner_.holds(*space_.assumption)) {
    runner_.restore(before);
    return StepOutcome::Rejected;
  }
  std::erase_if(given,
                [&](const auto& entry) { return instrumented_.model[entry.first].role != ir::Role::Input; });
  std::ranges::copy(runner_.drawn(), std::back_inserter(given));
  nodes_.push_back({current_node_, std::move(given), step, driver_});
  current_node_ = nodes_.size() - 1;
  if (fault) faults_.add({*fault, step});
  return record_progress(fault.has_value());
}

GuidedSearch::StepOutcome GuidedSearch::record_progress(bool has_faulted) {
  std::optional<RestartPoint> here;
  const auto restart_point = [&] {
    kept_nodes_ = nodes_.size();
    ++change_count_;
    if (has_faulted) return RestartPoint{};
    if (!here) {
      last_snapshot_ = std::make_shared<const StateSnapshot>(runner_.state(), last_snapshot_.get());
      here = {current_node_, last_snapshot_};
    }
    return *here;
  };
  bool is_nearer = false;
  for (auto& [target, progress] : step_progress_) {
    if (has_faulted && (progress.distance > 0 || !targets_[target].may_fault)) continue;
    const bool was_found = std::exchange(best_[target], {std::move(progress), current_node_, restart_point()})
                               .progress.distance == 0;
    if (was_found) continue;
    is_nearer = true;
    if (targets_[target].is_sought()) ++improvement_count_;
    if (best_[target].progress.distance > 0) continue;
    ++reached_count_;
    if (targets_[target].is_sought()) --open_target_count_;
    if (archive_.size() < max_archive_size && !has_faulted) archive_.push_back({restart_point()});
  }
  if (has_faulted) return StepOutcome::Faulted;

  bool is_novel = false;
  for (std::vector<ir::Value>& cell : cells()) {
    const auto known = cells_.find(cell);
    if (known == cells_.end() && archive_.size() < max_archive_size) {
      cells_.emplace(std::move(cell), archive_.size());
      archive_.push_back({restart_point()});
      is_novel = true;
    } else if (known != cells_.end() &&
               nodes_[current_node_].steps < nodes_[archive_[known->second].restart_point.node].steps) {
      archive_[known->second].restart_point = restart_point();
    }
  }
  if (is_novel) return StepOutcome::Novel;
  return is_nearer ? StepOutcome::Closer : StepOutcome::NoProgress;
}

std::vector<std::vector<ir::Value>> GuidedSearch::cells() const {
  std::vector<ir::Value> modes{static_cast<double>(driver_)};
  for (const InstrumentedModel::Instance& instance : instrumented_.instances) {
    if (instance.mode) modes.push_back(runner_[*instance.mode]);
  }
  std::vector cells(counters_.size() + 1, modes);
  for (std::size_t i = 0; i < counters_.size(); ++i)
    cells[i].insert(cells[i].end(), {static_cast<double>(i), runner_[counters_[i]]});
  return cells;
}

/// Chooses where the next walk starts. One walk in ten starts a new run. Four in ten continue from the
/// closest state of a target that is not reached yet. The others continue from a rarely visited entry of the
/// archive.
GuidedSearch::RestartPoint GuidedSearch::pick_restart_point() {
  const auto any_of = [&](auto& items) {
    return &items[random_.uniform_below(static_cast<std::uint32_t>(items.size()))];
  };
  const double kind = random_.uniform();
  if (kind < 0.1 || archive_.empty()) return {};
  std::vector<const RestartPoint*> nearest;
  const bool wants_essential = kind > 0.75;
  for (std::size_t target = 0; kind > 0.6 && target < best_.size(); ++target) {
    const BestApproach& best = best_[target];
    if (best.progress.distance > 0 && best.restart_point.state &&
        (targets_[target].is_sought() || !wants_essential))
      nearest.push_back(&best.restart_point);
  }
  if (!nearest.empty()) return **any_of(nearest);
  ArchiveEntry* least_visited = any_of(archive_);
  for (int i = 0; i < tournament_size; ++i)
    least_visited = std::ranges::min(least_visited, any_of(archive_), {}, &ArchiveEntry::visits);
  ++least_visited->visits;
  return least_visited->restart_point;
}

/// Some walks repeat the same draws in every step, which drives a quantity to its limit or lets a timer
/// expire. Others change their draws often. A walk continues as long as it gets closer to some target.
/// Returns the number of steps that it tried.
std::size_t GuidedSearch::random_walk(const RestartPoint& from, std::uint32_t length) {
  restore(from,
          random_.uniform_below(static_cast<std::uint32_t>(std::max<std::size_t>(space_.drivers.size(), 1))));
  const double redraw_rate = std::array{0.0, 0.02, 0.1, 0.4, 1.0}.at(random_.uniform_below(5));
  const bool uses_model_distributions = random_.uniform_below(5) == 0;
  PartialAssignment chosen_draws;
  const auto redraw = [&](double fraction) {
    for (std::size_t i = 0; i < chosen_draws.size(); ++i) {
      if (random_.uniform() < fraction)
        chosen_draws[i].second = simulation::boundary_draw(instrumented_.model, draws_[i], random_);
    }
  };
  for (std::size_t i = 0; !uses_model_distributions && i < draws_.size(); ++i)
    chosen_draws.emplace_back(draws_[i].variable,
                              simulation::boundary_draw(instrumented_.model, draws_[i], random_));
  const auto repeat_last = [&] {
    const std::map<ir::VarId, ir::Value> last(nodes_[current_node_].given.begin(),
                                              nodes_[current_node_].given.end());
    for (auto& [id, value] : chosen_draws) value = last.contains(id) ? last.at(id) : value;
  };
  if (current_node_ != no_node && random_.uniform_below(3) > 0) {
    repeat_last();
    redraw(0.25);
  }
  std::size_t tried = 1;
  int rejections = 0;
  for (std::uint32_t left = length; left > 0 && rejections < max_assumption_tries; ++tried) {
    const StepOutcome step = take_step(chosen_draws);
    if (step == StepOutcome::Faulted) break;
    rejections = step == StepOutcome::Rejected ? rejections + 1 : 0;
    if (step == StepOutcome::NoProgress) --left;
    if (step >= StepOutcome::Closer) left = std::max(left, step == StepOutcome::Novel ? length : 3U);
    // Draws that satisfied the assumption once may do so again.
    if (step == StepOutcome::Rejected) repeat_last();
    redraw(step == StepOutcome::Rejected ? (rejections % 4) / 4.0 : redraw_rate);
  }
  return tried;
}

void GuidedSearch::explore(double operations) {
  for (Exploration exploration{operations / (step_cost_ + step_overhead)}; is_worth_going_on(exploration);) {
    if (solver_budget_.cancelled != nullptr && *solver_budget_.cancelled) return;
    log_.step([&](WordBuffer& record) { make_some_walks(exploration, record); },
              [&](WordReader& record) { replay_walks(exploration, record); });
  }
}

bool GuidedSearch::is_worth_going_on(const Exploration& exploration) const {
  const auto& [budget, spent, spent_at_last_progress, walks] = exploration;
  return spent < budget && spent - spent_at_last_progress < budget / 3 &&
         (!is_done() || spent - spent_at_last_progress <= budget / 30);
}

void GuidedSearch::make_some_walks(Exploration& exploration, WordBuffer& record) {
  const double end = exploration.spent + operations_per_logged_step / (step_cost_ + step_overhead);
  for (; exploration.spent < end && is_worth_going_on(exploration); ++exploration.walks) {
    // Short walks come first, so that nearby targets are reached by short runs.
    const std::uint32_t longest = std::min(2 + exploration.walks / 40, 10U);
    const std::size_t progress = reached_count_ + improvement_count_ + cells_.size();
    const std::size_t changes = change_count_;
    const std::uint32_t length = 1 + (1U << random_.uniform_below(longest));
    const RestartPoint from = pick_restart_point();
    const WalkStart start{from.node, length, random_.state(), runner_.stream().state()};
    exploration.spent += static_cast<double>(random_walk(from, length));
    exploration.spent +=
        std::exchange(distance_work_, 0) / (step_cost_ + step_overhead) + runner_.take_loop_iterations();
    if (reached_count_ + improvement_count_ + cells_.size() > progress)
      exploration.spent_at_last_progress = exploration.spent;
    if (change_count_ == changes) continue;
    record.put(true);
    record.put(start);
  }
  record.put(false);
  record.put(exploration);
  record.put(random_.state());
  record.put(runner_.stream().state());
  for (const ArchiveEntry& entry : archive_) record.put(entry.visits);
}

void GuidedSearch::replay_walks(Exploration& exploration, WordReader& record) {
  while (record.get<bool>()) {
    const auto start = record.get<WalkStart>();
    RestartPoint from;
    for (const ArchiveEntry& entry : archive_)
      from = entry.restart_point.node == start.node ? entry.restart_point : from;
    for (const BestApproach& best : best_)
      from = best.restart_point.node == start.node ? best.restart_point : from;
    random_ = simulation::RandomStream(start.choices);
    runner_.stream() = simulation::RandomStream(start.draws);
    random_walk(from, start.length);
  }
  distance_work_ = 0;
  runner_.take_loop_iterations();
  exploration = record.get<Exploration>();
  random_ = get_stream(record);
  runner_.stream() = get_stream(record);
  for (ArchiveEntry& entry : archive_) entry.visits = record.get<std::uint32_t>();
}

GuidedSearch::RunCost GuidedSearch::follow_unguided_run(std::uint64_t seed, std::uint64_t number,
                                                        std::uint32_t steps) {
  RunCost cost{};
  log_.step(
      [&](WordBuffer& record) {
        const std::size_t changes = change_count_;
        cost = make_unguided_run(seed, number, steps);
        record.put(change_count_ > changes);
        record.put(cost);
        record.put(runner_.stream().state());
      },
      [&](WordReader& record) {
        if (record.get<bool>()) make_unguided_run(seed, number, steps);
        distance_work_ = 0;
        runner_.take_loop_iterations();
        cost = record.get<RunCost>();
        runner_.stream() = get_stream(record);
      });
  return cost;
}

GuidedSearch::RunCost GuidedSearch::make_unguided_run(std::uint64_t seed, std::uint64_t number,
                                                      std::uint32_t steps) {
  runner_.reset(seed, number);
  restore({}, number % std::max<std::size_t>(space_.drivers.size(), 1));
  double spent = 0;
  for (int rejections = 0; next_step() <= steps && rejections < max_assumption_tries;) {
    if (solver_budget_.cancelled != nullptr && *solver_budget_.cancelled) break;
    const StepOutcome step = take_step({});
    spent += 1 + runner_.take_loop_iterations();
    if (step == StepOutcome::Faulted) break;
    rejections = step == StepOutcome::Rejected ? rejections + 1 : 0;
  }
  return {spent * (step_cost_ + step_overhead) + std::exchange(distance_work_, 0), std::max(next_step(), 1U)};
}

std::vector<std::size_t> GuidedSearch::open_targets(SearchTarget::TargetPriority priority) const {
  std::vector<std::size_t> open;
  for (std::size_t target = 0; target < targets_.size(); ++target) {
    if (targets_[target].priority == priority && best_[target].progress.distance > 0) open.push_back(target);
  }
  return open;
}

bool GuidedSearch::solve(std::uint32_t depth) {
  const std::size_t found = reached_count_;
  depth = std::min(depth,
                   static_cast<std::uint32_t>(max_unrolled_operations * solver_budget_.effort / step_cost_));
  for (const SearchTarget::TargetPriority priority :
       {SearchTarget::TargetPriority::Essential, SearchTarget::TargetPriority::Optional}) {
    if (priority == SearchTarget::TargetPriority::Optional) depth = std::min(depth, optional_target_depth);
    if (depth == 0) break;
    remaining_effort_ = solver_budget_.effort;
    for (std::size_t driver = 0; driver < std::max<std::size_t>(space_.drivers.size(), 1); ++driver)
      solve_from({}, driver, open_targets(priority), depth);
    remaining_effort_ = solver_budget_.effort;
    for (const std::size_t target : open_targets(priority)) {
      if (const RestartPoint restart_point = best_[target].restart_point; restart_point.state)
        solve_from(restart_point, nodes_[restart_point.node].driver, {target}, depth);
    }
  }
  return reached_count_ > found;
}

void GuidedSearch::solve_from(const RestartPoint& from, std::size_t driver,
                              const std::vector<std::size_t>& targets, std::uint32_t depth) {
  if (targets.empty() || remaining_effort_ <= 0) return;
  log_.step([&](WordBuffer& record) { ask_z3(from, driver, targets, depth, record); },
            [&](WordReader& record) {
              while (record.get<bool>()) {
                std::vector<SolutionStep> solution(record.get<std::size_t>());
                for (SolutionStep& step : solution) step = {get_assignment(record), get_assignment(record)};
                replay_solution(from, driver, solution);
              }
              remaining_effort_ = record.get<double>();
            });
}

void GuidedSearch::ask_z3(const RestartPoint& from, std::size_t driver, std::vector<std::size_t> targets,
                          std::uint32_t depth, WordBuffer& record) {
  using smt::ReachabilitySolver;
  restore(from, driver);
  ReachabilitySolver solver(
      scanned_, start_constraints(instrumented_, runner_.state(), FlowAbstraction::Frozen), solver_budget_);
  const std::uint32_t first = next_step();
  for (std::uint32_t step = first; step <= first + depth && !targets.empty(); ++step) {
    if (!space_.drivers.empty() && step >= space_.drivers[driver].size()) break;
    solver.append(step == 0 ? space_.start : space_.step,
                  space_.drivers.empty() ? PartialAssignment{} : space_.drivers[driver][step],
                  step == 0 ? std::nullopt : space_.assumption);
    std::erase_if(targets, [&](std::size_t target) {
      const auto is_found = [&] { return best_[target].progress.distance == 0; };
      const auto fault_policy = targets_[target].may_fault ? ReachabilitySolver::FaultPolicy::AllowLaterFault
                                                           : ReachabilitySolver::FaultPolicy::ForbidFault;
      const auto confirms = [&](const ReachabilitySolver::ProbeSolution& solution) {
        record.put(true);
        record.put(solution.steps.size());
        for (const auto& [draws, inputs] : solution.steps) {
          put_assignment(draws, record);
          put_assignment(inputs, record);
        }
        replay_solution(from, driver, solution.steps);
        return is_found();
      };
      if (is_found() || solver.spent() > remaining_effort_) return true;
      return solver.find(targets_[target].goal, fault_policy, confirms).answer ==
                 ReachabilitySolver::SolverAnswer::Undecided ||
             is_found();
    });
  }
  remaining_effort_ -= solver.spent();
  record.put(false);
  record.put(remaining_effort_);
}

/// If the draws reproduce an input only up to a rounding error, the input is set to exactly Z3's value.
void GuidedSearch::replay_solution(const RestartPoint& from, std::size_t driver,
                                   std::span<const SolutionStep> solution) {
  restore(from, driver);
  BlockRunner trial(instrumented_.model);
  for (const auto& [draws, inputs] : solution) {
    trial.restore(runner_.state());
    trial.run(next_step() == 0 ? space_.start : space_.step, draws);
    PartialAssignment given = draws;
    std::ranges::copy_if(inputs, std::back_inserter(given), [&](const auto& input) {
      const ir::Range& range = instrumented_.model[input.first].range;
      const double error = std::abs(trial[input.first] - input.second);
      return error > 0 && error <= rounding_tolerance * std::max(1.0, std::abs(input.second)) &&
             range.contains(input.second);
    });
    if (const StepOutcome step = take_step(std::move(given));
        step == StepOutcome::Rejected || step == StepOutcome::Faulted)
      return;
  }
}

void GuidedSearch::give_up(std::size_t target) {
  for (const ir::ProbeCondition& probe_condition : targets_[target].goal)
    std::erase_if(targets_by_site_[index(probe_condition.site)],
                  [&](const auto& entry) { return entry.first == target; });
  if (std::exchange(targets_[target].priority, SearchTarget::TargetPriority::Incidental) !=
      SearchTarget::TargetPriority::Incidental)
    --open_target_count_;
  best_[target] = {};
}

InputSequence GuidedSearch::run_to(std::size_t target, std::uint32_t more) {
  std::size_t last = best_[target].node;
  if (const RestartPoint restart_point = best_[target].restart_point; restart_point.state) {
    restore(restart_point, 0);
    for (; more > 0 && take_step(nodes_[last].given) >= StepOutcome::NoProgress; --more) last = current_node_;
  }
  InputSequence run;
  for (std::size_t node = last; node != no_node; node = nodes_[node].parent)
    run.push_back(nodes_[node].given);
  std::ranges::reverse(run);
  return run;
}

}  // namespace assay::reachability
