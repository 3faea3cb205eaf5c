#include "kernel/requirements/reachability/reachability_oracle.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/ir/interpreter_cost.h"
#include "kernel/ir/interval_evaluator.h"
#include "kernel/ir/range_inference.h"
#include "kernel/requirements/reachability/branch_distance.h"
#include "kernel/requirements/reachability/exhaustive_search.h"

namespace assay::reachability {
namespace {

using smt::ReachabilitySolver;
using Reachability = ReachabilityOracle::Reachability;

// Budgets in interpreter operations.
constexpr double short_search_work = 2e7, long_search_work = 1e8, exhaustive_search_work = 1e8;
// If a step costs more than this, each module is analysed without its callers.
constexpr double max_context_cost = 5000;
constexpr std::uint32_t solver_depth = 6;

bool has_probe_in(const ReachabilityOracle::ReachabilityQuery& query, const Footprint& footprint) {
  return std::ranges::any_of(query.goal, [&](const ir::ProbeCondition& probe_condition) {
    return footprint.sites.contains(probe_condition.site);
  });
}

/// Whether the answer is already at least `Possible`, which is the most that Z3 can show.
bool is_settled(const ReachabilityOracle::ReachabilityQuery& query) {
  return query.answer >= Reachability::Possible;
}

/// Finds the queries about some probes, without looking at the other queries.
class QueriesBySite {
 public:
  using Queries = std::vector<ReachabilityOracle::ReachabilityQuery*>;

  explicit QueriesBySite(const Queries& queries) : queries_(queries) {
    for (std::size_t i = 0; i < queries.size(); ++i) {
      for (const ir::ProbeCondition& probe_condition : queries[i]->goal)
        positions_.emplace(probe_condition.site, i);
    }
  }

  /// Returns the unsettled queries with a probe at one of the sites, in their original order.
  Queries unsettled_at(const std::set<ir::SiteId>& sites) const {
    std::set<std::size_t> positions;
    for (const ir::SiteId site : sites) {
      for (auto [entry, end] = positions_.equal_range(site); entry != end; ++entry)
        positions.insert(entry->second);
    }
    Queries found;
    for (const std::size_t position : positions) {
      if (!is_settled(*queries_[position])) found.push_back(queries_[position]);
    }
    return found;
  }

 private:
  const Queries& queries_;
  std::multimap<ir::SiteId, std::size_t> positions_;
};

/// Whether the code reads a variable that it never writes, and that has more than one possible value.
bool has_parameters(const InstrumentedModel& instrumented, const Footprint& all) {
  return std::ranges::any_of(all.read, [&](ir::VarId id) {
    return !std::ranges::binary_search(all.written, id) && !instrumented.model[id].range.is_point();
  });
}

}  // namespace

std::string ReachabilityOracle::ReachabilityQuery::describe_evidence() const {
  if (answer == Reachability::Reached)
    return steps == 0 ? "it does so at the start"
                      : fmt::format("a run gets there in {} step{}", steps, steps == 1 ? "" : "s");
  return answer == Reachability::Possible ? "no run was found that gets there, and none is ruled out"
                                          : "so it seems to Z3, but its values do not bear that out";
}

ReachabilityOracle::ReachabilityQueries ReachabilityOracle::select(
    const std::function<bool(const ReachabilityQuery&)>& test) {
  ReachabilityQueries selected;
  for (ReachabilityQuery& query : queries_) {
    if (test(query)) selected.push_back(&query);
  }
  return selected;
}

void ReachabilityOracle::solve() {
  const auto is_open = [](const ReachabilityQuery& q) {
    return q.answer > Reachability::Impossible && q.answer < Reachability::Reached;
  };
  search(select([](const ReachabilityQuery&) { return true; }), short_search_work, 0);
  solve_with_z3();
  search_exhaustively(select(is_open));
  search(select([&](const ReachabilityQuery& q) { return is_open(q) && (q.is_hazard || !q.is_possible()); }),
         long_search_work, solver_depth);
}

void ReachabilityOracle::search(const ReachabilityQueries& queries, double operations, std::uint32_t depth) {
  if (queries.empty() && depth > 0) return;
  std::vector<SearchTarget> targets(queries.size());
  std::ranges::transform(queries, targets.begin(),
                         [](const ReachabilityQuery* q) { return SearchTarget{q->goal, true}; });
  const ir::Script& script = instrumented_.model.script();
  statespace::ReplayLog no_log;
  GuidedSearch search(instrumented_, {call_of(script.start), call_of(script.step)}, std::move(targets), depth,
                      solver_budget_, no_log);
  search.explore(operations * solver_budget_.effort);
  search.solve(depth);
  for (const FaultLog::LoggedFault& fault : search.faults().all()) faults_.add(fault);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (search[i].distance > 0) continue;
    queries[i]->answer = Reachability::Reached;
    queries[i]->witness = search[i].watched_values;
    queries[i]->steps = search[i].steps;
  }
}

void ReachabilityOracle::check_with_z3(const ReachabilityQueries& queries) {
  if (queries.empty()) return;
  const ir::Model& model = instrumented_.model;
  scanned_.emplace(model);
  const FactIndex facts = index_facts(instrumented_);
  const std::vector<ir::Range> declared = declared_ranges(model);
  // Code that was left out because of an error could write any value.
  const std::vector<ir::Range> inferred = instrumented_.errors.empty() ? infer_ranges(model) : declared;
  const ir::Block start = call_of(model.script().start);
  const Footprint all(instrumented_, start + call_of(model.script().step), facts);
  const bool is_large = interpreter_operations(model, call_of(model.script().step)) > max_context_cost;

  std::map<std::size_t, ReachabilityQueries> by_module;
  ReachabilityQueries in_context;
  for (ReachabilityQuery* query : queries) {
    const auto is_in_range = [&](const auto& setting) {
      return inferred[index(setting.first)].contains(setting.second);
    };
    if (query->example && std::ranges::all_of(*query->example, is_in_range))
      query->answer = std::max(query->answer, Reachability::Possible);
    const bool is_checked_without_callers = query->module && (is_large || !has_probe_in(*query, all));
    (is_checked_without_callers ? by_module[*query->module] : in_context).push_back(query);
  }
  for (const auto& [module, module_queries] : by_module) {
    const ir::Block code = call_of(*instrumented_.modules[module].procedure);
    check_block(module_queries, code, {instrumented_, code, facts},
                has_probe_in(*module_queries.front(), all) ? inferred : declared);
  }

  std::vector<ir::Range> at_start = inferred;
  for (const ir::VarId id : all.written) at_start[index(id)] = ir::Range::exactly(model[id].initial);
  check_block(in_context, start, {instrumented_, start, facts}, at_start);
  check_ticks(in_context, inferred, facts);
}

/// A step consists of the ticks of the instances, and of the code for inputs and connections between them.
/// Each of those pieces is checked separately. A tick is checked once for each *leaf* (innermost mode) that
/// may be active, which keeps Z3's formula small.
void ReachabilityOracle::check_ticks(const ReachabilityQueries& queries, std::vector<ir::Range> ranges,
                                     const FactIndex& facts) {
  std::vector<ir::Block> code_between_ticks(1);
  for (const ir::Statement& statement : instrumented_.model[instrumented_.model.script().step].body) {
    if (std::holds_alternative<ir::Call>(statement.node)) {
      if (!code_between_ticks.back().empty()) code_between_ticks.emplace_back();
    } else {
      code_between_ticks.back().push_back(statement);
    }
  }
  const QueriesBySite by_site(queries);
  for (const ir::Block& code : code_between_ticks) {
    const Footprint footprint(instrumented_, code, facts);
    check_block(by_site.unsettled_at(footprint.sites), code, footprint, ranges);
  }

  for (const InstrumentedModel::Instance& instance : instrumented_.instances) {
    const ir::Block code = call_of(instance.tick);
    const Footprint footprint(instrumented_, code, facts);
    ReachabilityQueries instance_queries = by_site.unsettled_at(footprint.sites);
    if (!instance.mode) {
      check_block(instance_queries, code, footprint, ranges);
      continue;
    }
    ir::Range& modes = ranges[index(*instance.mode)];
    const ir::Range any_mode = modes;
    const int last_leaf = static_cast<int>(instrumented_.model[*instance.mode].range.high);
    for (int leaf = 0; leaf <= last_leaf && !instance_queries.empty(); ++leaf) {
      modes = ir::Range::exactly(leaf);
      ReachabilitySolver solver(*scanned_,
                                start_constraints(instrumented_, footprint, ranges, FlowAbstraction::Havoc),
                                solver_budget_);
      solver.append(code);
      BlockRunner runner(instrumented_.model);
      // The first leaf gives each query an answer. Another can change it only by passing one of its probes.
      const auto sites = leaf > 0 ? solver.passable_sites() : std::nullopt;
      for (ReachabilityQuery* query : sites ? by_site.unsettled_at(*sites) : instance_queries)
        check_query(*query, solver, runner);
      while (!instance_queries.empty() && is_settled(*instance_queries.back())) instance_queries.pop_back();
    }
    modes = any_mode;
  }
}

void ReachabilityOracle::check_block(const ReachabilityQueries& queries, const ir::Block& code,
                                     const Footprint& footprint, const std::vector<ir::Range>& ranges) {
  const auto is_wanted = [&](const ReachabilityQuery* query) {
    return !is_settled(*query) && has_probe_in(*query, footprint);
  };
  if (std::ranges::none_of(queries, is_wanted)) return;
  ReachabilitySolver solver(
      *scanned_, start_constraints(instrumented_, footprint, ranges, FlowAbstraction::Havoc), solver_budget_);
  solver.append(code);
  BlockRunner runner(instrumented_.model);
  for (ReachabilityQuery* query : queries) {
    if (is_wanted(query)) check_query(*query, solver, runner);
  }
}

void ReachabilityOracle::check_query(ReachabilityQuery& query, ReachabilitySolver& solver,
                                     BlockRunner& runner) const {
  if (is_settled(query)) return;
  const auto [reply, solution] = solver.find(query.goal, ReachabilitySolver::FaultPolicy::AllowLaterFault,
                                             [](const ReachabilitySolver::ProbeSolution&) { return false; });
  Reachability answer = reply == ReachabilitySolver::SolverAnswer::Impossible ? Reachability::Impossible
                                                                              : Reachability::Undecided;
  if (reply == ReachabilitySolver::SolverAnswer::Possible) {
    for (const auto& [id, value] : solution->watched_values) runner.set(id, value);
    answer = runner.holds(solution->probe_condition.condition) ? Reachability::Possible
                                                               : Reachability::Unconfirmed;
    query.witness.clear();
    for (const ir::VarId id :
         instrumented_.model.expressions.variables_read({solution->probe_condition.condition}))
      query.witness.emplace_back(id, runner[id]);
  }
  query.answer = std::max(query.answer, answer);
}

/// An exhaustive search proves nothing about other values of a parameter or of a bool constant, nor about
/// code that no run reaches.
void ReachabilityOracle::search_exhaustively(const ReachabilityQueries& queries) {
  if (queries.empty() || !instrumented_.errors.empty()) return;
  const ir::Model& model = instrumented_.model;
  std::vector<std::vector<std::pair<ReachabilityQuery*, ir::ExprId>>> sought(instrumented_.site_count);
  const double step_cost = interpreter_operations(model, call_of(model.script().step));
  double condition_cost = 0;
  for (ReachabilityQuery* query : queries) {
    for (const auto& [site, condition] : query->goal) {
      sought[index(site)].emplace_back(query, condition);
      condition_cost += model.expressions[condition].size;
    }
  }
  std::vector<bool> is_passed(instrumented_.site_count);
  const bool is_complete = exhaustive_search(
      instrumented_,
      exhaustive_search_work * solver_budget_.effort * step_cost / (step_cost + condition_cost), faults_,
      [&](ir::SiteId site, ir::StateView state, std::uint32_t steps) {
        is_passed[index(site)] = true;
        for (const auto& [query, condition] : sought[index(site)]) {
          if (query->answer == Reachability::Reached ||
              branch_distance(model.expressions, condition, state) > 0)
            continue;
          query->answer = Reachability::Reached;
          query->steps = steps;
          query->witness.clear();
          for (const ir::VarId id : model.expressions.variables_read({condition}))
            query->witness.emplace_back(id, state[index(id)]);
        }
      });
  if (!is_complete || has_parameters(instrumented_, {instrumented_, call_of(model.script().start) +
                                                                        call_of(model.script().step)}))
    return;
  const bool has_bool_constant =
      std::ranges::any_of(instrumented_.decisions, &InstrumentedModel::Decision::has_bool_constant);
  for (ReachabilityQuery* query : queries) {
    const bool is_reached = std::ranges::any_of(query->goal, [&](const ir::ProbeCondition& probe_condition) {
      return is_passed[index(query->required_site.value_or(probe_condition.site))];
    });
    if (query->answer != Reachability::Reached && is_reached && (query->is_hazard || !has_bool_constant))
      query->answer = Reachability::Impossible;
  }
}

}  // namespace assay::reachability
