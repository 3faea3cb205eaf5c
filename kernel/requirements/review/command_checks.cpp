// Lint checks for a model of guarded commands (PRISM or JANI): commands that never fire or that overlap, bad
// probabilities, updates out of range, and deadlocks. checks.h declares the entry point.
//
// A *move* is a node in the IR's tree of commands, choices and synchronisations. Each check is a condition on
// a single state. It gets a *probe*, a marked place at the start of the step, and the ReachabilityOracle
// decides whether the condition can hold there.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/enabling_rule.h"
#include "kernel/ir/maximal_progress.h"
#include "kernel/ir/moves_to_script.h"
#include "kernel/requirements/review/range_checks.h"

namespace assay::review {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::MoveId;
using WrittenCommand = InstrumentedModel::WrittenCommand;
using Reachability = ReachabilityOracle::Reachability;
using ReachabilityQuery = ReachabilityOracle::ReachabilityQuery;

/// The time for a query to Z3 grows with the number of commands. With more commands than this, queries are
/// answered without Z3 where a guard's conjuncts of the form `variable = constant` allow that.
constexpr std::size_t max_short_list = 64;

/// Returns for each move the condition under which it can fire: it is enabled, and so are the moves with
/// which it must synchronise.
std::vector<ExprId> conditions_to_fire(ir::ExprPool& pool, const ir::GuardedCommands& commands) {
  // Actions, urgency and the initial states do not affect what can fire in a given state.
  const auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values,
               urgent, initial_states] = commands;
  require_maximal_progress_applied(time, nondeterministic_choices);
  if (!derived_values.empty()) reject("a model with derived values cannot be linted");
  std::vector<ExprId> enabled;
  enabled.reserve(moves.size());
  for (const ir::Move& move : moves)
    enabled.push_back(enabled_by_parts(pool, move, [&](MoveId part) { return enabled[index(part)]; }));
  // For each move, the condition that its synchronisation partners are enabled. It is passed down the tree.
  std::vector<ExprId> partners(moves.size(), pool.boolean(false));
  for (const MoveId option : choices.parts) partners[index(option)] = pool.boolean(true);
  for (std::size_t i = moves.size(); i-- > 0;) {
    const auto pass_on = [&](const std::vector<MoveId>& parts, ExprId condition) {
      for (const MoveId part : parts) partners[index(part)] = pool.either(partners[index(part)], condition);
    };
    if (const auto* choice = std::get_if<ir::Choice>(&moves[i])) pass_on(choice->parts, partners[i]);
    if (const auto* synchronization = std::get_if<ir::Synchronization>(&moves[i]))
      pass_on(synchronization->parts, pool.both(partners[i], enabled[i]));
    enabled[i] = pool.both(enabled[i], partners[i]);
  }
  return enabled;
}

/// Adds the values that the guard's conjuncts of the form `variable = constant` demand.
void add_required_values(const ir::ExprPool& pool, ExprId guard, std::map<ir::VarId, ir::Value>& values) {
  const auto* binary = std::get_if<ir::Binary>(&pool[guard].node);
  if (binary == nullptr || pool[guard].range.may_fail) return;
  for (const auto& [one, other] : {std::pair(binary->lhs, binary->rhs), {binary->rhs, binary->lhs}}) {
    if (binary->op == BinaryOp::And) add_required_values(pool, one, values);
    const auto* read = std::get_if<ir::Read>(&pool[one].node);
    if (binary->op == BinaryOp::Equal && read != nullptr && pool.constant_value(other))
      values.emplace(read->variable, *pool.constant_value(other));
  }
}

/// Returns for each guard the disjunction of the earlier ones. In a long list, it leaves out those that
/// demand another value of the program counter, which is the variable that the most guards fix. Otherwise the
/// disjunctions would have quadratic size in total.
std::vector<ExprId> earlier_competitors(ir::ExprPool& pool, const std::vector<ExprId>& guards) {
  std::vector<std::map<ir::VarId, ir::Value>> required(guards.size());
  std::map<ir::VarId, std::size_t> uses;
  for (std::size_t i = 0; i < guards.size() && guards.size() > max_short_list; ++i) {
    add_required_values(pool, guards[i], required[i]);
    for (const auto& [id, value] : required[i]) ++uses[id];
  }
  const auto counter = std::ranges::max_element(uses, {}, [](const auto& entry) { return entry.second; });
  const ExprId none = pool.boolean(false);
  ExprId all = none;
  ExprId at_any_value = none;
  std::map<ir::Value, ExprId> by_value;
  std::vector<ExprId> earlier;
  for (std::size_t i = 0; i < guards.size(); ++i) {
    if (counter != uses.end() && required[i].contains(counter->first)) {
      ExprId& at_same_value = by_value.try_emplace(required[i].at(counter->first), none).first->second;
      earlier.push_back(pool.either(at_any_value, at_same_value));
      at_same_value = pool.either(at_same_value, guards[i]);
    } else {
      earlier.push_back(all);
      at_any_value = pool.either(at_any_value, guards[i]);
    }
    all = pool.either(all, guards[i]);
  }
  return earlier;
}

class CommandChecks {
 public:
  CommandChecks(InstrumentedModel& instrumented, ReachabilityOracle& oracle, FindingReporters& reporters)
      : instrumented_(instrumented),
        model_(instrumented.model),
        pool_(model_.expressions),
        oracle_(oracle),
        reporters_(reporters),
        commands_(model_.commands()),
        fires_(conditions_to_fire(pool_, commands_)) {}

  ir::Block probes() && {
    for (const InstrumentedModel::Module& module : instrumented_.modules) {
      for (const std::vector<WrittenCommand>& competitors : module.commands) check(competitors, module.name);
    }
    const Span model_span = instrumented_.modules.empty() ? Span{} : instrumented_.modules.front().span;
    report_if_possible(
        deadlock_condition(pool_, commands_), Reachability::Reached,
        {"deadlock", warning, {}, model_span, "there is a state in which no command is enabled"});
    return std::move(probes_);
  }

 private:
  const ReachabilityQuery* add_query(ExprId condition, bool is_hazard,
                                     std::optional<reachability::PartialAssignment> example = {}) {
    const ir::SiteId site = instrumented_.add_site();
    probes_.push_back({ir::Probe{site, {condition}}});
    return oracle_.add_query(
        {.goal = {{site, condition}}, .is_hazard = is_hazard, .example = std::move(example)});
  }

  /// Reports the finding if the oracle's answer for the condition is at least `required_evidence`.
  void report_if_possible(ExprId condition, Reachability required_evidence, const LintFinding& finding) {
    if (pool_.constant_value(condition) == 0) return;
    reporters_.emplace_back(
        [finding, required_evidence, query = add_query(condition, true)](LintFindings& findings) {
          if (query->answer >= required_evidence) {
            LintFinding& found = findings.emplace_back(finding);
            found.message += ": " + query->describe_evidence();
            found.witness = query->witness;
            if (query->answer != Reachability::Reached) found.severity = warning;
          } else if (query->answer >= Reachability::Undecided && required_evidence != Reachability::Reached) {
            findings.push_back(undecided_finding(finding.subjects, finding.span, finding.message));
          }
        });
  }

  /// Checks the commands of one module that have the same action.
  void check(const std::vector<WrittenCommand>& competitors, const std::string& module) {
    const bool is_dtmc = commands_.time == ir::Time::Discrete && commands_.nondeterministic_choices == 0;
    std::vector<ExprId> guards;
    for (const WrittenCommand& written : competitors) {
      std::vector<ExprId> copy_guards;
      copy_guards.reserve(written.copies.size());
      for (const MoveId id : written.copies)
        copy_guards.push_back(std::get<ir::Command>(commands_[id]).guard);
      guards.push_back(pool_.any_of(copy_guards));
    }
    const std::vector<ExprId> earlier = earlier_competitors(pool_, guards);
    for (std::size_t i = 0; i < competitors.size(); ++i) {
      const auto& [span, copies, has_wrong_sum] = competitors[i];
      std::vector<ExprId> firings;
      firings.reserve(copies.size());
      for (const MoveId id : copies) firings.push_back(fires_[index(id)]);
      const ExprId fires = pool_.any_of(firings);
      check_that_it_fires(span, fires, module);
      for (const MoveId id : copies) {
        if (checked_.insert(id).second)
          check_branches(std::get<ir::Command>(commands_[id]), fires_[index(id)], module);
      }
      if (has_wrong_sum) report_wrong_sum(pool_.both(fires, *has_wrong_sum), span, module);
      if (is_dtmc)
        report_if_possible(
            pool_.both(fires, earlier[i]), Reachability::Possible,
            {"overlapping-transitions",
             warning,
             {module},
             span,
             fmt::format("in '{}', this command and an earlier one can be enabled at once, and are "
                         "then equally likely",
                         module)});
    }
  }

  /// Returns the values that the condition demands, if it holds with the initial values of the other
  /// variables.
  std::optional<reachability::PartialAssignment> example_of(ExprId condition) {
    if (commands_.moves.size() <= max_short_list) return std::nullopt;
    std::map<ir::VarId, ir::Value> required;
    add_required_values(pool_, condition, required);
    for (const auto& [id, value] : required) example_runner_.set(id, value);
    const bool holds = example_runner_.holds(condition);
    for (const auto& [id, value] : required) example_runner_.set(id, model_[id].initial);
    if (!holds) return std::nullopt;
    return reachability::PartialAssignment(required.begin(), required.end());
  }

  void check_that_it_fires(const Span& span, ExprId fires, const std::string& module) {
    reporters_.emplace_back(
        [module, span, query = add_query(fires, false, example_of(fires))](LintFindings& findings) {
          if (query->answer == Reachability::Undecided)
            findings.push_back(undecided_finding({module}, span, "this command can fire"));
          if (query->is_impossible())
            findings.push_back({"dead-transition",
                                warning,
                                {module},
                                span,
                                fmt::format("in '{}', this command can never fire", module)});
        });
  }

  void check_branches(const ir::Command& command, ExprId fires, const std::string& module) {
    ExprId sum = pool_.real(0);
    ExprId has_negative = pool_.boolean(false);
    for (const auto& [weight, update, random_variables] : command.branches) {
      sum = pool_.binary(BinaryOp::Add, sum, weight);
      has_negative = pool_.either(has_negative, pool_.binary(BinaryOp::Less, weight, pool_.real(0)));
      const ExprId is_taken = pool_.both(fires, pool_.binary(BinaryOp::Less, pool_.real(0), weight));
      for (const ir::Assignment& a : update) {
        if (const auto out_of_range = out_of_range_condition(model_, a.variable, a.value))
          reporters_.push_back(range_reporter(model_[a.variable], module, a.span,
                                              add_query(pool_.both(is_taken, *out_of_range), true), false));
      }
    }
    const ExprId excess = pool_.unary(ir::UnaryOp::Abs, pool_.binary(BinaryOp::Subtract, sum, pool_.real(1)));
    report_if_possible(
        pool_.both(fires, has_negative), Reachability::Possible,
        {"probability", error, {module}, command.span, "a probability or rate here can be negative"});
    if (commands_.time == ir::Time::Discrete)
      report_wrong_sum(pool_.both(fires, pool_.binary(BinaryOp::Less, pool_.real(ir::sum_tolerance), excess)),
                       command.span, module);
  }

  void report_wrong_sum(ExprId condition, const Span& span, const std::string& module) {
    report_if_possible(
        condition, Reachability::Possible,
        {"probability", error, {module}, span, "these probabilities can add up to something other than 1"});
  }

  InstrumentedModel& instrumented_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  ReachabilityOracle& oracle_;
  FindingReporters& reporters_;
  const ir::GuardedCommands& commands_;
  std::vector<ExprId> fires_;
  reachability::BlockRunner example_runner_{model_};
  std::set<MoveId> checked_;  // Several modules may have a part in one command.
  ir::Block probes_;
};

}  // namespace

void add_command_checks(InstrumentedModel& instrumented, ReachabilityOracle& oracle,
                        FindingReporters& reporters) {
  ir::Model& model = instrumented.model;
  ir::Block probes = CommandChecks(instrumented, oracle, reporters).probes();
  lower_moves_to_script(model);
  instrumented.instances.front().tick = model.add(ir::Procedure{"probes", std::move(probes)});
  ir::Block& step = model[model.script().step].body;
  step.insert(step.begin(), {ir::Call{instrumented.instances.front().tick}});
}

}  // namespace assay::review
