#include "kernel/requirements/testgen/coverage.h"

#include <fmt/format.h>

#include <algorithm>

namespace assay::testgen {

CoverageTracker::CoverageTracker(const InstrumentedModel& instrumented)
    : instrumented_(instrumented),
      evaluations_(instrumented.site_count),
      is_passed_(instrumented.site_count),
      vectors_(instrumented.decisions.size()),
      leaves_(instrumented.instances.size()) {
  for (std::size_t i = 0; i < instrumented.decisions.size(); ++i) {
    for (const InstrumentedModel::Evaluation& evaluation : instrumented.decisions[i].evaluations)
      evaluations_[index(evaluation.site)] = {i, &evaluation};
  }
}

void CoverageTracker::record_probe(ir::SiteId site, const reachability::BlockRunner& runner) {
  is_passed_[index(site)] = true;
  if (const auto [decision, evaluation] = evaluations_[index(site)]; evaluation != nullptr)
    vectors_[decision].insert(vector_at(instrumented_.decisions[decision], *evaluation, runner));
}

void CoverageTracker::record_mode(std::size_t instance, const reachability::BlockRunner& runner) {
  if (const auto mode = instrumented_.instances[instance].mode)
    leaves_[instance].insert(static_cast<std::uint32_t>(runner[*mode]));
}

std::vector<CoverageTracker::CoverageMetric> CoverageTracker::metrics() const {
  CoverageMetric modes{"modes"};
  CoverageMetric transitions{"transitions"};
  CoverageMetric guards{"guards"};
  CoverageMetric branches{"branches"};
  CoverageMetric mcdc{"mcdc"};
  const auto count = [](CoverageMetric& metric, bool is_covered, std::string what, const Span& span) {
    if (is_covered) {
      ++metric.covered;
    } else {
      metric.missing.push_back({std::move(what), span});
    }
  };
  for (const InstrumentedModel::Mode& mode : instrumented_.modes) {
    const std::set<std::uint32_t>& seen = leaves_[mode.instance];
    const auto first = seen.lower_bound(mode.first_leaf);
    count(modes, first != seen.end() && mode.contains_leaf(*first), mode.name, mode.span);
  }
  for (const InstrumentedModel::Transition& transition : instrumented_.transitions)
    count(transitions, is_passed_[index(transition.fired.site)], instrumented_.name_of(transition),
          transition.span);
  for (std::size_t d = 0; d < vectors_.size(); ++d) {
    const Decision& decision = instrumented_.decisions[d];
    const std::string text = describe(instrumented_, decision);
    std::set<bool> outcomes;
    std::set<std::optional<std::size_t>> shown;
    for (const ConditionVector& a : vectors_[d]) {
      outcomes.insert(*value_of(decision.condition_tree, a));
      for (const ConditionVector& b : vectors_[d]) shown.insert(independent_condition(decision, a, b));
    }
    if (decision.kind == Decision::Kind::Guard) count(guards, outcomes.contains(true), text, decision.span);
    for (const bool outcome : {true, false})
      count(branches, outcomes.contains(outcome), fmt::format("{}: {}", outcome, text), decision.span);
    for (std::size_t i = 0; i < decision.conditions.size(); ++i)
      count(mcdc, shown.contains(i),
            fmt::format("{} in {}", decision.conditions[i], instrumented_.name_of(decision.owner)),
            decision.span);
  }
  return {modes, transitions, guards, branches, mcdc};
}

}  // namespace assay::testgen
