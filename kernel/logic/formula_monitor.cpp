#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/diagnostic.h"
#include "kernel/logic/clock_terms.h"
#include "kernel/logic/delay_lines.h"
#include "kernel/logic/horizon.h"
#include "kernel/logic/monitor_kinds.h"
#include "kernel/logic/part.h"
#include "kernel/logic/path_monitor.h"

namespace assay::logic {
namespace {

using ir::Block;
using ir::ExprId;
using ir::If;
using Kind = Formula::Kind;

/// As a tree, the rule can double in size with each level of nesting.
constexpr double max_trap_rule_size = 1e6;

bool has_window(const Formula& formula, bool (*test)(const Window&)) {
  return (formula->kind == Kind::Until && test(formula->window)) ||
         std::ranges::any_of(formula->operands, [&](const Formula& a) { return has_window(a, test); });
}
bool is_endless(const Window& window) { return window.latest == ir::infinity; }
bool is_timed(const Window& window) { return window.earliest > 0 || !is_endless(window); }

/// Returns the operands of `a || b`, or of the equivalent `!(!a && !b)`.
std::optional<std::pair<Formula, Formula>> as_disjunction(const Formula& formula) {
  if (formula->kind == Kind::Or) return {{formula->operands[0], formula->operands[1]}};
  if (formula->kind != Kind::Not) return std::nullopt;
  const Formula& negated = formula->operands[0];
  if (negated->kind == Kind::And) return {{!negated->operands[0], !negated->operands[1]}};
  return negated->kind == Kind::Not ? as_disjunction(negated->operands[0]) : std::nullopt;
}

void append(Block& block, const Block& more) { block.insert(block.end(), more.begin(), more.end()); }

/// Gives each operand of the top-level Boolean connectives its own monitor. The sizes of their automata then
/// add up, whereas a product automaton would multiply them.
class FormulaMonitorBuilder {
 public:
  FormulaMonitorBuilder(ir::Program& program, const Span& span)
      : program_(program), pool_(program.model.expressions), span_(span), terms_(pool_) {}

  ir::Monitor build(const Formula& formula, bool may_use_traps) {
    if (may_use_traps && !program_.model.script && has_window(formula, is_endless))
      recurrence_.emplace(program_.model, terms_);
    const auto [holds, fails] = watch(formula);
    const Block decide{{ir::Decide{holds.reached}}};
    const auto then_look = [&](const Block& block) {
      return block.empty() ? block : block + Block{{If{pool_.either(holds.reached, fails.reached), decide}}};
    };
    ir::Monitor monitor{.on_state = then_look(parts_.on_state),
                        .on_halt = parts_.on_halt + decide,
                        .on_jump = then_look(parts_.on_jump),
                        .on_fault = then_look(parts_.on_fault)};
    if (recurrence_) monitor.trap = trap_rule(holds, fails);
    return monitor;
  }

 private:
  /// The rule gives only those verdicts that the monitor cannot reach by itself. See ir::BsccRule.
  std::optional<ir::TrapRule> trap_rule(const Progress& holds, const Progress& fails) {
    const ExprId satisfied = pool_.both(holds.certain, pool_.negation(holds.possible));
    const ExprId violated = pool_.both(fails.certain, pool_.negation(fails.possible));
    if (pool_[satisfied].size + pool_[violated].size > max_trap_rule_size) return std::nullopt;
    return ir::TrapRule{pool_.boolean(false), satisfied, violated, recurrence_->sightings()};
  }

  Standing watch(const Formula& formula) {
    const std::vector<Formula>& operands = formula->operands;
    if (!formula->is_temporal) return watch_part(formula);
    if (formula->kind == Kind::Not) {
      const auto [holds, fails] = watch(operands[0]);
      return {fails, holds};
    }
    if (formula->kind == Kind::And || formula->kind == Kind::Or) {
      const Standing a = watch(operands[0]);
      const Standing b = watch(operands[1]);
      const ir::BinaryOp to_hold = formula->kind == Kind::And ? ir::BinaryOp::And : ir::BinaryOp::Or;
      const ir::BinaryOp to_fail = formula->kind == Kind::And ? ir::BinaryOp::Or : ir::BinaryOp::And;
      return {join(to_hold, a.holds, b.holds), join(to_fail, a.fails, b.fails)};
    }
    // c U (a || b) = (c U a) || (c U b), and so G (a && b) = G a && G b.
    const bool may_split = formula->kind == Kind::Until && operands[1]->is_temporal;
    const auto goals = may_split ? as_disjunction(operands[1]) : std::nullopt;
    if (!goals) return watch_part(formula);
    return watch(until(operands[0], goals->first, formula->window) ||
                 until(operands[0], goals->second, formula->window));
  }

  Progress join(ir::BinaryOp op, const Progress& a, const Progress& b) {
    return {pool_.binary(op, a.reached, b.reached), pool_.binary(op, a.certain, b.certain),
            pool_.binary(op, a.possible, b.possible)};
  }

  Standing watch_part(const Formula& formula) {
    if (!ClockTerms(program_).is_discrete() && has_window(formula, is_timed)) return add(timed_part(formula));
    const TermId term = terms_.add(formula);
    if (const auto known = watched_.find(term); known != watched_.end()) return known->second;
    const std::optional<Part> part =
        make_automaton_part(program_, terms_, term, recurrence_ ? &*recurrence_ : nullptr);
    if (!part) {
      reject(span_, "this formula is past the limits of a monitor",
             fmt::format("nest fewer temporal operators, or keep the inner bounds under {} steps in all",
                         max_delay));
    }
    return watched_[term] = add(*part);
  }

  Part timed_part(const Formula& formula) {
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
    if (recurrence_) recurrence_->facts(terms_.add(formula));
    const auto if_open = [&](const Block& block) { return Block{{If{model.read(is_over), {}, block}}}; };
    const ExprId fails = pool_.both(model.read(is_over), pool_.negation(model.read(verdict)));
    return {.on_state = if_open(path->on_state),
            .on_jump = if_open(path->on_jump),
            .on_halt = if_open(path->on_halt),
            .standing = plain_standing(pool_, model.read(verdict), fails)};
  }

  Standing add(const Part& part) {
    for (const auto event : {&Part::on_state, &Part::on_jump, &Part::on_fault, &Part::on_halt})
      append(parts_.*event, part.*event);
    return part.standing;
  }

  ir::Program& program_;
  ir::ExprPool& pool_;
  const Span& span_;
  Terms terms_;
  std::optional<Recurrence> recurrence_;
  std::map<TermId, Standing> watched_;
  Part parts_{};  // The concatenated blocks of all subformula monitors.
};

}  // namespace

ir::Monitor make_monitor(ir::Program& program, const Formula& formula, Horizon horizon, const Span& span) {
  const Formula watched = horizon ? cut_at_horizon(formula, *horizon, program) : formula;
  std::optional<ir::Monitor> monitor =
      make_path_monitor(program, watched, [](ExprId holds) { return Block{{ir::Decide{holds}}}; });
  if (!monitor) monitor = FormulaMonitorBuilder(program, span).build(watched, !horizon);
  if (horizon) monitor->trap.reset();  // Its conditions read the step count, which BSCC detection ignores.
  return std::move(*monitor);
}

}  // namespace assay::logic
