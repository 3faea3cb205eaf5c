#include "kernel/requirements/review/range_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/ir/definedness.h"
#include "kernel/ir/rewriting.h"

namespace assay::review {
namespace {

using Reachability = ReachabilityOracle::Reachability;

constexpr double max_watched_size = 1000;  // A larger expression gets no probe for faults.

/// Puts a *probe* (a marked place in the code) before each assignment that may leave its range, and before
/// each expression that may have a bad index or divide by zero. The oracle is then asked whether that can
/// happen there.
class RangeProbes {
 public:
  explicit RangeProbes(InstrumentedModel& instrumented) : instrumented_(instrumented) {}

  void add_to(ir::Block& block, std::optional<std::size_t> module) {
    rewrite_statements(block, [&](const ir::Statement& statement, ir::Block& probed) {
      if (const auto* plain = std::get_if<ir::Assignment>(&statement.node)) watch(*plain, module, probed);
      if (const auto* indexed = std::get_if<ir::ElementAssignment>(&statement.node))
        watch({indexed->target.array.first, indexed->value, indexed->span}, module, probed);
      for (const ir::ExprId id : expressions_of(statement)) watch_for_fault(id, module, probed);
      // A loop belongs to a numerical integrator, whose statements are not the user's.
      const bool is_loop = std::holds_alternative<ir::While>(statement.node);
      return is_loop ? ir::RewriteAction::KeepWhole : ir::RewriteAction::Keep;
    });
  }

  void add_queries(ReachabilityOracle& oracle, FindingReporters& reporters) && {
    for (ReachabilityOracle::ReachabilityQuery& fault_query : fault_queries_)
      oracle.add_query(std::move(fault_query));
    for (auto& [key, hazard] : hazards_) {
      const ir::VarId id = hazard.assignment.variable;
      // A differential equation can take almost any variable out of its range, if it starts at the edge of
      // that range. So for such a variable, only a run from the initial state counts.
      const bool has_differential_equation =
          std::ranges::any_of(instrumented_.flows, [&](const InstrumentedModel::Flow& flow) {
            return std::ranges::binary_search(flow.variables, id);
          });
      const std::string owner = hazard.query.module ? instrumented_.modules[*hazard.query.module].name : "";
      reporters.push_back(range_reporter(instrumented_.model[id], owner, hazard.assignment.span,
                                         oracle.add_query(std::move(hazard.query)),
                                         has_differential_equation));
    }
  }

 private:
  struct RangeHazard {
    ir::Assignment assignment;
    ReachabilityOracle::ReachabilityQuery query;
  };

  bool has_index_or_division_risk(ir::ExprId id) const {
    const ir::Expr& expr = instrumented_.model.expressions[id];
    if (!expr.range.may_fail || expr.size > max_watched_size) return false;
    const auto* binary = std::get_if<ir::Binary>(&expr.node);
    const bool divides =
        binary != nullptr && (binary->op == ir::BinaryOp::Quotient || binary->op == ir::BinaryOp::Remainder);
    return (binary != nullptr && binary->op == ir::BinaryOp::CheckIndex) ||
           (divides && instrumented_.model.expressions[binary->rhs].range.contains(0)) ||
           std::ranges::any_of(operands_of(expr),
                               [&](ir::ExprId operand) { return has_index_or_division_risk(operand); });
  }

  /// This probe only steers the search, which reports every fault that it finds.
  void watch_for_fault(ir::ExprId id, std::optional<std::size_t> module, ir::Block& block) {
    if (!has_index_or_division_risk(id)) return;
    ir::ExprPool& pool = instrumented_.model.expressions;
    const ir::ProbeCondition probe_condition{instrumented_.add_site(),
                                             pool.negation(ir::Definedness(pool).condition_for(id))};
    block.push_back({ir::Probe{probe_condition.site, {probe_condition.condition}}});
    fault_queries_.push_back({.goal = {probe_condition}, .module = module, .is_hazard = true});
  }

  void watch(const ir::Assignment& assignment, std::optional<std::size_t> module, ir::Block& block) {
    const ir::Variable& variable = instrumented_.model[assignment.variable];
    if (!assignment.span.source || variable.name.empty() || variable.role == ir::Role::Hidden) return;
    const std::optional<ir::ExprId> out_of_range =
        out_of_range_condition(instrumented_.model, assignment.variable, assignment.value);
    if (!out_of_range) return;
    const ir::SiteId site = instrumented_.add_site();
    block.push_back({ir::Probe{site, {*out_of_range}}});
    const std::tuple key(variable.name.substr(0, variable.name.find('[')), assignment.span.source->name,
                         assignment.span.begin);
    hazards_.try_emplace(key, RangeHazard{assignment, {.module = module, .is_hazard = true}})
        .first->second.query.goal.push_back({site, *out_of_range});
  }

  InstrumentedModel& instrumented_;
  std::vector<ReachabilityOracle::ReachabilityQuery> fault_queries_;
  std::map<std::tuple<std::string, std::string, std::size_t>, RangeHazard> hazards_;
};

}  // namespace

std::optional<ir::ExprId> out_of_range_condition(ir::Model& model, ir::VarId variable, ir::ExprId value) {
  ir::ExprPool& pool = model.expressions;
  const ir::Variable& target = model[variable];
  const ir::Range& range = target.range;
  const double widest = target.type == ir::Type::Int ? ir::max_int : std::numeric_limits<float>::max();
  if (range.contains(pool[value].range) || range.contains({-widest, widest})) return std::nullopt;
  return pool.either(pool.binary(ir::BinaryOp::Less, value, pool.constant(target.type, range.low)),
                     pool.binary(ir::BinaryOp::Less, pool.constant(target.type, range.high), value));
}

FindingReporter range_reporter(const ir::Variable& variable, const std::string& owner, const Span& span,
                               const ReachabilityOracle::ReachabilityQuery* out_of_range, bool needs_run) {
  std::vector subjects{variable.name.substr(0, variable.name.find('['))};
  if (!owner.empty()) subjects.push_back(owner);
  const std::string claim =
      fmt::format("'{}' can leave its range [{}, {}]", subjects.front(),
                  variable.format_value(variable.range.low), variable.format_value(variable.range.high));
  return [=](LintFindings& findings) {
    if (out_of_range->answer < (needs_run ? Reachability::Reached : Reachability::Undecided)) return;
    if (out_of_range->answer < Reachability::Possible) {
      findings.push_back(undecided_finding(subjects, span, claim));
      return;
    }
    findings.push_back({"range", out_of_range->answer == Reachability::Reached ? error : warning, subjects,
                        span, fmt::format("{}: {}", claim, out_of_range->describe_evidence()), "",
                        out_of_range->witness});
  };
}

void add_range_checks(InstrumentedModel& instrumented, ReachabilityOracle& oracle,
                      FindingReporters& reporters) {
  std::map<std::pair<std::string_view, std::size_t>, std::size_t> modules;
  for (std::size_t i = 0; i < instrumented.modules.size(); ++i)
    modules[{instrumented.modules[i].name, instrumented.modules[i].span.begin}] = i;
  RangeProbes probes(instrumented);
  for (ir::Procedure& procedure : instrumented.model.procedures) {
    const auto module = modules.find({procedure.name, procedure.span.begin});
    probes.add_to(procedure.body, module != modules.end() ? std::optional(module->second) : std::nullopt);
  }
  std::move(probes).add_queries(oracle, reporters);
  if (!instrumented.errors.empty()) return;
  reporters.emplace_back([&oracle](LintFindings& findings) {
    for (const reachability::FaultLog::LoggedFault& fault : oracle.faults().all()) {
      const Span& span = fault.error.span;
      const auto is_there = [&](const LintFinding& f) {
        return f.kind == "range" && f.span.source == span.source && f.span.begin == span.begin;
      };
      if (std::ranges::none_of(findings, is_there))
        findings.push_back(
            {"fault",
             error,
             {},
             span,
             fmt::format("a run faults here in tick {}: {}", fault.steps, fault.error.what())});
    }
  });
}

}  // namespace assay::review
