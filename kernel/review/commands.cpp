// Lint checks for a model with moves (guarded commands). Each is about a single state, so all probes are
// placed before the step.

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/match.h"
#include "kernel/ir/scripting.h"
#include "kernel/review/ranges.h"

namespace assay::review {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::MoveId;
using Answer = Inquest::Answer;
using Question = Inquest::Question;

/// Returns for each move the condition under which it can fire: it is enabled, and so are the moves with
/// which it must synchronise.
std::vector<ExprId> conditions_to_fire(ir::Model& model) {
  ir::ExprPool& pool = model.expressions;
  std::vector<ExprId> enabled;
  const auto of = [&](const std::vector<MoveId>& parts) {
    std::vector<ExprId> conditions(parts.size());
    std::ranges::transform(parts, conditions.begin(), [&](MoveId part) { return enabled[index(part)]; });
    return conditions;
  };
  enabled.reserve(model.moves.size());
  for (const ir::Move& move : model.moves) {
    enabled.push_back(match(
        move, [](const ir::Command& command) { return command.guard; },
        [&](const ir::OneOf& one) { return pool.any_of(of(one.parts)); },
        [&](const ir::AllOf& all) { return pool.all_of(of(all.parts)); }));
  }
  std::vector<ExprId> partners(model.moves.size(), pool.boolean(false));
  for (const MoveId option : model.options.parts) partners[index(option)] = pool.boolean(true);
  for (std::size_t i = model.moves.size(); i-- > 0;) {
    const auto pass_on = [&](const std::vector<MoveId>& parts, ExprId condition) {
      for (const MoveId part : parts) partners[index(part)] = pool.either(partners[index(part)], condition);
    };
    if (const auto* one = std::get_if<ir::OneOf>(&model.moves[i])) pass_on(one->parts, partners[i]);
    if (const auto* all = std::get_if<ir::AllOf>(&model.moves[i]))
      pass_on(all->parts, pool.both(partners[i], enabled[i]));
    enabled[i] = pool.both(enabled[i], partners[i]);
  }
  return enabled;
}

class CommandChecks {
 public:
  CommandChecks(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions)
      : anatomy_(anatomy),
        model_(anatomy.model),
        pool_(model_.expressions),
        inquest_(inquest),
        conclusions_(conclusions),
        fires_(conditions_to_fire(model_)) {}

  ir::Block probes() && {
    for (const Anatomy::Module& module : anatomy_.modules) {
      for (const std::vector<MoveId>& rivals : module.commands) {
        ExprId earlier = pool_.boolean(false);
        for (const MoveId id : rivals) {
          const auto& command = std::get<ir::Command>(model_[id]);
          check(command, fires_[index(id)], module.name);
          if (model_.time == ir::Time::Discrete)
            forbid(pool_.both(fires_[index(id)], earlier), Answer::Possible,
                   {"overlapping-transitions",
                    warning,
                    {module.name},
                    command.span,
                    fmt::format("in '{}', this command and an earlier one can be enabled at once, and are "
                                "then equally likely",
                                module.name)});
          earlier = pool_.either(earlier, command.guard);
        }
      }
    }
    const Span whole = anatomy_.modules.empty() ? Span{} : anatomy_.modules.front().span;
    forbid(deadlock_condition(model_), Answer::Seen,
           {"deadlock", warning, {}, whole, "there is a state in which no command is enabled"});
    return std::move(probes_);
  }

 private:
  const Question* ask(ExprId condition, bool is_hazard) {
    const ir::SiteId site = anatomy_.add_site();
    probes_.push_back({ir::Probe{site, {condition}}});
    return inquest_.ask({.wish = {{site, condition}}, .is_hazard = is_hazard});
  }

  void forbid(ExprId condition, Answer proof, const Finding& finding) {
    if (pool_.constant_value(condition) == 0) return;
    conclusions_.emplace_back([finding, proof, question = ask(condition, true)](Findings& findings) {
      if (question->answer >= proof) {
        Finding& found = findings.emplace_back(finding);
        found.message += ": " + question->evidence();
        found.witness = question->witness;
        if (question->answer != Answer::Seen) found.severity = warning;
      } else if (question->answer >= Answer::Undecided && proof != Answer::Seen) {
        findings.push_back(undecided(finding.subjects, finding.span, finding.message));
      }
    });
  }

  void check(const ir::Command& command, ExprId fires, const std::string& module) {
    conclusions_.emplace_back(
        [module, span = command.span, question = ask(fires, false)](Findings& findings) {
          if (question->answer == Answer::Undecided)
            findings.push_back(undecided({module}, span, "this command can fire"));
          if (question->is_impossible())
            findings.push_back({"dead-transition",
                                warning,
                                {module},
                                span,
                                fmt::format("in '{}', this command can never fire", module)});
        });
    ExprId sum = pool_.real(0);
    ExprId has_negative = pool_.boolean(false);
    for (const auto& [weight, update, dice] : command.branches) {
      sum = pool_.binary(BinaryOp::Add, sum, weight);
      has_negative = pool_.either(has_negative, pool_.binary(BinaryOp::Less, weight, pool_.real(0)));
      const ExprId is_taken = pool_.both(fires, pool_.binary(BinaryOp::Less, pool_.real(0), weight));
      for (const ir::Assignment& a : update) {
        if (const auto leaves = misfit(model_, a.variable, a.value))
          conclusions_.push_back(
              on_range(model_[a.variable], module, a.span, ask(pool_.both(is_taken, *leaves), true), false));
      }
    }
    const ExprId excess = pool_.unary(ir::UnaryOp::Abs, pool_.binary(BinaryOp::Subtract, sum, pool_.real(1)));
    forbid(pool_.both(fires, has_negative), Answer::Possible,
           {"probability", error, {module}, command.span, "a probability or rate here can be negative"});
    if (model_.time == ir::Time::Discrete)
      forbid(pool_.both(fires, pool_.binary(BinaryOp::Less, pool_.real(ir::sum_tolerance), excess)),
             Answer::Possible,
             {"probability",
              error,
              {module},
              command.span,
              "these probabilities can add up to something other than 1"});
  }

  Anatomy& anatomy_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  Inquest& inquest_;
  Conclusions& conclusions_;
  std::vector<ExprId> fires_;
  ir::Block probes_;
};

}  // namespace

void ask_of_commands(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions) {
  ir::Model& model = anatomy.model;
  ir::Block probes = CommandChecks(anatomy, inquest, conclusions).probes();
  script_moves(model);
  anatomy.instances.front().tick = model.add(ir::Procedure{"probes", std::move(probes)});
  ir::Block& step = model[model.script->step].body;
  step.insert(step.begin(), {ir::Call{anatomy.instances.front().tick}});
}

}  // namespace assay::review
