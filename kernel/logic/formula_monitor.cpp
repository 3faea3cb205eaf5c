// Builds the monitor of an LTL formula. A simple path formula needs no automaton (see path_monitor.h). Any
// other is split at its top-level Boolean connectives, and each part gets a monitor of its own (see
// subformula_monitor.h).

#include <fmt/format.h>

#include <algorithm>

#include "kernel/logic/clock_expressions.h"
#include "kernel/logic/delay_lines.h"
#include "kernel/logic/horizon.h"
#include "kernel/logic/monitor_kinds.h"
#include "kernel/logic/path_monitor.h"
#include "kernel/logic/subformula_monitor.h"
#include "kernel/support/diagnostic.h"

namespace assay::logic {
namespace {

using ir::Block;
using ir::ExprId;
using ir::If;
using FormulaKind = Formula::Kind;

/// As a tree, the condition that decides a run in a bottom strongly connected component (BSCC) can double in
/// size with each level of nesting.
constexpr double max_bscc_rule_size = 1e6;

bool has_window(const Formula& formula, bool (*test)(const Window&)) {
  return (formula->kind == FormulaKind::Until && test(formula->window)) ||
         std::ranges::any_of(formula->operands, [&](const Formula& a) { return has_window(a, test); });
}
bool is_unbounded(const Window& window) { return window.latest == ir::infinity; }
bool is_timed(const Window& window) { return window.earliest > 0 || !is_unbounded(window); }

/// Returns the operands of `a || b`, or of the equivalent `!(!a && !b)`.
std::optional<std::pair<Formula, Formula>> as_disjunction(const Formula& formula) {
  if (formula->kind == FormulaKind::Or) return {{formula->operands[0], formula->operands[1]}};
  if (formula->kind != FormulaKind::Not) return std::nullopt;
  const Formula& negated = formula->operands[0];
  if (negated->kind == FormulaKind::And) return {{!negated->operands[0], !negated->operands[1]}};
  return negated->kind == FormulaKind::Not ? as_disjunction(negated->operands[0]) : std::nullopt;
}

void append(Block& block, const Block& more) { block.insert(block.end(), more.begin(), more.end()); }

/// Gives each operand of the top-level Boolean connectives its own monitor. The sizes of their automata then
/// add up, whereas a product automaton would multiply them.
class FormulaMonitorBuilder {
 public:
  FormulaMonitorBuilder(ir::Program& program, const Span& span)
      : program_(program), pool_(program.model.expressions), span_(span), terms_(pool_) {}

  ir::Monitor build(const Formula& formula, bool may_use_bsccs) {
    if (may_use_bsccs && program_.model.can_halt() && has_window(formula, is_unbounded))
      bscc_analysis_.emplace(program_.model, terms_);
    const auto [holds, fails] = monitor_formula(formula);
    const Block decide{{ir::Decide{holds.reached}}};
    const auto then_check_verdict = [&](const Block& block) {
      return block.empty() ? block : block + Block{{If{pool_.either(holds.reached, fails.reached), decide}}};
    };
    ir::Monitor monitor{.on_state = then_check_verdict(combined_.on_state),
                        .on_halt = combined_.on_halt + decide,
                        .on_jump = then_check_verdict(combined_.on_jump),
                        .on_fault = then_check_verdict(combined_.on_fault)};
    if (bscc_analysis_) monitor.bscc_rule = bscc_rule(holds, fails);
    return monitor;
  }

 private:
  /// The rule gives only those verdicts that the monitor cannot reach by itself. See ir::BsccRule.
  std::optional<ir::BsccRule> bscc_rule(const VerdictStatus& holds, const VerdictStatus& fails) {
    const ExprId satisfied = pool_.both(holds.almost_sure, pool_.negation(holds.possible));
    const ExprId violated = pool_.both(fails.almost_sure, pool_.negation(fails.possible));
    if (pool_[satisfied].size + pool_[violated].size > max_bscc_rule_size) return std::nullopt;
    return ir::BsccRule{pool_.boolean(false), satisfied, violated, bscc_analysis_->occurrences()};
  }

  VerdictConditions monitor_formula(const Formula& formula) {
    const std::vector<Formula>& operands = formula->operands;
    if (!formula->is_temporal) return monitor_subformula(formula);
    if (formula->kind == FormulaKind::Not) {
      const auto [holds, fails] = monitor_formula(operands[0]);
      return {fails, holds};
    }
    if (formula->kind == FormulaKind::And || formula->kind == FormulaKind::Or) {
      const VerdictConditions a = monitor_formula(operands[0]);
      const VerdictConditions b = monitor_formula(operands[1]);
      const ir::BinaryOp to_hold = formula->kind == FormulaKind::And ? ir::BinaryOp::And : ir::BinaryOp::Or;
      const ir::BinaryOp to_fail = formula->kind == FormulaKind::And ? ir::BinaryOp::Or : ir::BinaryOp::And;
      return {join(to_hold, a.holds, b.holds), join(to_fail, a.fails, b.fails)};
    }
    // c U (a || b) = (c U a) || (c U b), and so G (a && b) = G a && G b.
    const bool may_split = formula->kind == FormulaKind::Until && operands[1]->is_temporal;
    const auto goals = may_split ? as_disjunction(operands[1]) : std::nullopt;
    if (!goals) return monitor_subformula(formula);
    return monitor_formula(until(operands[0], goals->first, formula->window) ||
                           until(operands[0], goals->second, formula->window));
  }

  VerdictStatus join(ir::BinaryOp op, const VerdictStatus& a, const VerdictStatus& b) {
    return {pool_.binary(op, a.reached, b.reached), pool_.binary(op, a.almost_sure, b.almost_sure),
            pool_.binary(op, a.possible, b.possible)};
  }

  VerdictConditions monitor_subformula(const Formula& formula) {
    if (!ClockExpressions(program_).is_discrete() && has_window(formula, is_timed))
      return add(make_timed_monitor(formula));
    const NnfTermId term = terms_.add(formula);
    if (const auto known = monitored_.find(term); known != monitored_.end()) return known->second;
    const std::optional<SubformulaMonitor> submonitor =
        make_automaton_monitor(program_, terms_, term, bscc_analysis_ ? &*bscc_analysis_ : nullptr);
    if (!submonitor) {
      reject(span_, "this formula is past the limits of a monitor",
             fmt::format("nest fewer temporal operators, or keep the inner bounds under {} steps in all",
                         max_delay));
    }
    return monitored_[term] = add(*submonitor);
  }

  SubformulaMonitor make_timed_monitor(const Formula& formula) {
    ir::Model& model = program_.model;
    const ir::VarId is_over = model.add({"is over", ir::Type::Bool, {0, 1}});
    const ir::VarId verdict = model.add({"verdict", ir::Type::Bool, {0, 1}});
    const std::optional<ir::Monitor> path = make_path_monitor(program_, formula, [&](ExprId holds) {
      return Block{{ir::Assignment{verdict, holds}}, {ir::Assignment{is_over, pool_.boolean(true)}}};
    });
    if (!path) {
      reject(span_, "in a CTMC, time bounds are not supported in nested temporal operators",
             "bounded operators can be combined with !, &, | and =>");
    }
    if (bscc_analysis_) bscc_analysis_->facts(terms_.add(formula));
    const auto if_undecided = [&](const Block& block) { return Block{{If{model.read(is_over), {}, block}}}; };
    const ExprId fails = pool_.both(model.read(is_over), pool_.negation(model.read(verdict)));
    return {.on_state = if_undecided(path->on_state),
            .on_jump = if_undecided(path->on_jump),
            .on_halt = if_undecided(path->on_halt),
            .verdicts = simple_verdict_conditions(pool_, model.read(verdict), fails)};
  }

  VerdictConditions add(const SubformulaMonitor& submonitor) {
    for (const auto event : {&SubformulaMonitor::on_state, &SubformulaMonitor::on_jump,
                             &SubformulaMonitor::on_fault, &SubformulaMonitor::on_halt})
      append(combined_.*event, submonitor.*event);
    return submonitor.verdicts;
  }

  ir::Program& program_;
  ir::ExprPool& pool_;
  const Span& span_;
  NnfTermPool terms_;
  std::optional<BsccFormulaAnalysis> bscc_analysis_;
  std::map<NnfTermId, VerdictConditions> monitored_;
  SubformulaMonitor combined_{};  // The concatenated blocks of all subformula monitors.
};

}  // namespace

ir::Monitor make_monitor(ir::Program& program, const Formula& formula, Horizon horizon, const Span& span) {
  const Formula watched = horizon ? truncate_at_horizon(formula, *horizon, program) : formula;
  std::optional<ir::Monitor> monitor =
      make_path_monitor(program, watched, [](ExprId holds) { return Block{{ir::Decide{holds}}}; });
  if (!monitor) monitor = FormulaMonitorBuilder(program, span).build(watched, !horizon);
  if (horizon)
    monitor->bscc_rule.reset();  // Its conditions read the step count, which BSCC detection ignores.
  return std::move(*monitor);
}

}  // namespace assay::logic
