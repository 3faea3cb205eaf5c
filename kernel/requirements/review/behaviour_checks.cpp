// Lint checks for mode transitions that overlap or can never fire, and for branches that can never be taken.
// Two transitions *compete* if they have the same source mode and priority, and they *overlap* if both can be
// enabled at once. Each check asks the ReachabilityOracle whether a condition can hold at a *probe*, a marked
// place in the model's code. checks.h declares the entry points.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/ir/rewriting.h"
#include "kernel/requirements/review/checks.h"

namespace assay::review {
namespace {

using ReachabilityQuery = ReachabilityOracle::ReachabilityQuery;
using Transition = InstrumentedModel::Transition;
using Reachability = ReachabilityOracle::Reachability;

// If a transition has more earlier competitors than this, one query covers them all, and the finding names
// only one of them.
constexpr std::size_t max_pairwise_transitions = 8;

/// Maps the variable that stores each decision's outcome to the condition that it is computed from.
std::map<ir::ExprId, ir::ExprId> decision_conditions(InstrumentedModel& instrumented) {
  std::map<ir::ExprId, ir::ExprId> definitions;
  for (const InstrumentedModel::Decision& decision : instrumented.decisions) {
    for (const InstrumentedModel::Evaluation& evaluation : decision.evaluations)
      definitions[instrumented.model.read(evaluation.outcome_variable)] = evaluation.outcome;
  }
  return definitions;
}

/// Sets the expressions that the probes watch. A query at a probe may read only the variables of those.
void set_watched(ir::Block& block, const std::map<ir::SiteId, std::vector<ir::ExprId>>& wanted) {
  rewrite_statements(block, [&](ir::Statement& statement, ir::Block&) {
    if (auto* probe = std::get_if<ir::Probe>(&statement.node);
        probe != nullptr && wanted.contains(probe->site))
      probe->watched = wanted.at(probe->site);
    return ir::RewriteAction::Keep;
  });
}

/// Transitions with the same source and priority, each with its condition.
using CompetingTransitions = std::vector<std::pair<const Transition*, ir::ExprId>>;

/// `both` is the query whether `second` can be enabled together with one of the competitors.
FindingReporter overlap_reporter(const InstrumentedModel& instrumented,
                                 const CompetingTransitions& competitors, const Transition& second,
                                 const ReachabilityQuery* both) {
  return [&instrumented, competitors, &second, both](LintFindings& findings) {
    if (both->answer < Reachability::Undecided) return;
    reachability::BlockRunner runner(instrumented.model);
    for (const auto& [id, value] : both->witness) runner.set(id, value);
    const Transition& first = *std::ranges::max(competitors, {}, [&](const auto& competitor) {
                                 return runner.holds(competitor.second);
                               }).first;
    const std::vector subjects{instrumented.modes[first.source].name, instrumented.modes[first.target].name,
                               instrumented.modes[second.target].name};
    const std::string claim =
        fmt::format("the transitions from '{}' to '{}' and to '{}' can be enabled at once", subjects[0],
                    subjects[1], subjects[2]);
    if (both->answer >= Reachability::Possible) {
      findings.push_back({"overlapping-transitions", both->answer == Reachability::Reached ? error : warning,
                          subjects, second.span, fmt::format("{}: {}", claim, both->describe_evidence()),
                          "make them exclusive, or give them priorities or weights", both->witness});
    } else {
      findings.push_back(undecided_finding(subjects, second.span, claim));
    }
  };
}

}  // namespace

/// The conditions of competing transitions are evaluated one after another in the same state. So the probe of
/// the later transition can test both conditions.
void add_overlap_checks(InstrumentedModel& instrumented, ReachabilityOracle& oracle,
                        FindingReporters& reporters) {
  const std::map<ir::ExprId, ir::ExprId> definitions = decision_conditions(instrumented);
  const auto condition_for = [&](const Transition& t) {
    return definitions.contains(t.enabled.condition) ? definitions.at(t.enabled.condition)
                                                     : t.enabled.condition;
  };
  ir::ExprPool& pool = instrumented.model.expressions;
  std::map<std::pair<std::size_t, double>, CompetingTransitions> competitors;
  std::map<ir::SiteId, std::vector<ir::ExprId>> watched;
  for (const Transition& second : instrumented.transitions) {
    const bool is_in_error =
        !definitions.contains(second.enabled.condition) && !pool.constant_value(second.enabled.condition);
    if (second.is_weighted || is_in_error) continue;
    CompetingTransitions& earlier = competitors[{second.source, second.priority}];
    watched[second.enabled.site] = {second.enabled.condition, condition_for(second)};
    const std::size_t at_once = earlier.size() > max_pairwise_transitions ? earlier.size() : 1;
    for (std::size_t i = 0; i < earlier.size(); i += at_once) {
      const auto some = std::span(earlier).subspan(i, at_once);
      std::vector<ir::ExprId> conditions(at_once);
      std::ranges::transform(some, conditions.begin(),
                             [](const auto& competitor) { return competitor.second; });
      const ir::ExprId both = watched[second.enabled.site].emplace_back(
          pool.both(condition_for(second), pool.any_of(conditions)));
      reporters.push_back(
          overlap_reporter(instrumented, {some.begin(), some.end()}, second,
                           oracle.add_query({.goal = {{second.enabled.site, both}}, .is_hazard = true})));
    }
    earlier.emplace_back(&second, condition_for(second));
  }
  for (ir::Procedure& procedure : instrumented.model.procedures) set_watched(procedure.body, watched);
}

std::vector<const ReachabilityQuery*> add_transition_checks(InstrumentedModel& instrumented,
                                                            ReachabilityOracle& oracle,
                                                            FindingReporters& reporters) {
  const ir::ExprId always = instrumented.model.expressions.boolean(true);
  std::vector<const ReachabilityQuery*> firings;
  for (const Transition& transition : instrumented.transitions) {
    const ReachabilityQuery* is_considered = oracle.add_query({{{transition.enabled.site, always}}});
    const ReachabilityQuery* is_enabled = oracle.add_query({{transition.enabled}});
    const ReachabilityQuery* fires = firings.emplace_back(oracle.add_query(
        {.goal = {{transition.fired.site, always}}, .required_site = transition.enabled.site}));
    if (transition.has_bool_constant) continue;
    reporters.emplace_back([=, &instrumented, &transition](LintFindings& findings) {
      const std::vector subjects{instrumented.modes[transition.source].name,
                                 instrumented.modes[transition.target].name};
      const std::string name = fmt::format("the transition from '{}' to '{}'", subjects[0], subjects[1]);
      if (fires->answer == Reachability::Undecided)
        findings.push_back(undecided_finding(subjects, transition.span, name + " can fire"));
      if (!fires->is_impossible()) return;
      std::string why =
          fmt::format("is always rolled back: the guard of '{}' cannot hold after it", subjects[1]);
      if (transition.is_weighted || !is_enabled->is_possible() || !transition.may_roll_back)
        why = "can never fire";
      if (is_enabled->is_impossible()) why = "can never fire: its condition cannot hold when its turn comes";
      if (is_considered->is_impossible() &&
          instrumented.model.expressions.constant_value(transition.enabled.condition) != 0)
        why = "can never fire: another always comes first, or a fault does";
      findings.push_back(
          {"dead-transition", warning, subjects, transition.span, fmt::format("{} {}", name, why)});
    });
  }
  return firings;
}

void add_branch_checks(InstrumentedModel& instrumented, ReachabilityOracle& oracle,
                       FindingReporters& reporters) {
  using Kind = InstrumentedModel::Decision::Kind;
  struct BranchQueries {
    const InstrumentedModel::Decision* decision;
    std::array<std::vector<const ReachabilityQuery*>, 2>
        by_outcome;  // For each outcome, one query per instance.
  };
  std::map<std::tuple<const Source*, std::size_t, std::size_t>, BranchQueries> branches;
  for (const InstrumentedModel::Decision& decision : instrumented.decisions) {
    if (decision.has_bool_constant || decision.kind == Kind::Value || decision.kind == Kind::Transition ||
        decision.kind == Kind::Guard)
      continue;
    BranchQueries& branch_queries =
        branches
            .try_emplace({decision.span.source.get(), decision.span.begin, decision.span.end},
                         BranchQueries{&decision})
            .first->second;
    for (const bool outcome : {false, true}) {
      ReachabilityQuery query;
      if (decision.owner.kind == InstrumentedModel::Owner::Kind::Module) query.module = decision.owner.index;
      for (const InstrumentedModel::Evaluation& e : decision.evaluations)
        query.goal.push_back(
            {e.site, outcome ? e.outcome : instrumented.model.expressions.negation(e.outcome)});
      branch_queries.by_outcome.at(outcome ? 1 : 0).push_back(oracle.add_query(std::move(query)));
    }
  }
  reporters.emplace_back([branches, &instrumented](LintFindings& findings) {
    for (const auto& [location, branch_queries] : branches) {
      const InstrumentedModel::Decision& decision = *branch_queries.decision;
      const std::string& owner = instrumented.name_of(decision.owner);
      for (const bool outcome : {false, true}) {
        const std::vector<const ReachabilityQuery*>& queries = branch_queries.by_outcome.at(outcome ? 1 : 0);
        // A branch inside dead code is not reported again.
        if ((!outcome && !decision.has_else) ||
            std::ranges::any_of(queries, &ReachabilityQuery::is_possible) ||
            std::ranges::all_of(
                branch_queries.by_outcome.at(outcome ? 0 : 1),
                [](const ReachabilityQuery* q) { return q->answer <= Reachability::Impossible; }))
          continue;
        if (std::ranges::all_of(queries, &ReachabilityQuery::is_impossible)) {
          findings.push_back({"dead-code",
                              warning,
                              {owner},
                              decision.span,
                              fmt::format("in '{}', this condition {}", owner,
                                          outcome ? "never holds, so what it guards is dead"
                                                  : "always holds, so the alternative is dead")});
        } else {
          findings.push_back(
              undecided_finding({owner}, decision.span, fmt::format("this condition can be {}", outcome)));
        }
      }
    }
  });
}

}  // namespace assay::review
