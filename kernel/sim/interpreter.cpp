#include "kernel/sim/interpreter.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/base/match.h"

namespace assay::sim {

class Interpreter::Run {
 public:
  Run(Interpreter& owner, std::uint64_t number, const std::vector<bool>& watched)
      : program_(owner.program_),
        transitions_(owner.transitions_),
        checkpoints_(owner.checkpoints_),
        stream_(owner.rules_.seed, number),
        values_(program_.model.initial_state()),
        next_stop_(checkpoints_.next_stop(0)) {
    for (const bool is_watched : watched)
      record_.outcomes.push_back({is_watched ? Verdict::Open : Verdict::Unwatched});
    record_.failures.resize(watched.size());
    tell_monitors(&ir::Monitor::on_state);
  }

  bool is_over() const { return std::ranges::count(record_.outcomes, Verdict::Open, &Outcome::verdict) == 0; }
  Visit visit() const { return {steps_, values_[index(program_.clock.time)], last_action_, state()}; }

  /// Returns whether a new state was entered.
  bool step() {
    try {
      if (!jump()) return false;
    } catch (const RunError& error) {
      for_each_open_monitor([&](std::size_t monitor) { fail(monitor, error); });
      return false;
    }
    tell_monitors(&ir::Monitor::on_state);
    if (steps_ == next_stop_) {
      checkpoints_.inspect(state(), steps_, trail_, record_.outcomes);
      next_stop_ = checkpoints_.next_stop(steps_);
    }
    return true;
  }

  RunRecord finish() && {
    for (std::size_t i = 0; i < record_.outcomes.size(); ++i) {
      Outcome& outcome = record_.outcomes[i];
      const std::optional<ir::VarId>& value = program_.monitors[i].value;
      if (value && has_value(outcome.verdict)) outcome.value = values_[index(*value)];
    }
    return std::move(record_);
  }

 private:
  ir::StateView state() const { return ir::StateView(values_).first(program_.state_size); }
  ir::Value& at(ir::VarId variable) { return values_[index(variable)]; }

  bool jump() {
    const ir::Clock& clock = program_.clock;
    transitions_.enter(state());
    if (transitions_.is_final()) tell_monitors(&ir::Monitor::on_halt);
    if (is_over()) return false;

    const auto [option, action, delay] = transitions_.begin_jump(stream_);
    for_each_open_monitor([&](std::size_t monitor) { ++record_.outcomes[monitor].steps; });
    at(clock.action) = action;
    at(clock.delay) = delay;
    tell_monitors(&ir::Monitor::on_jump);
    if (is_over()) return false;

    next_ = values_;
    transitions_.finish_jump(option, stream_, next_);
    values_.swap(next_);
    at(clock.steps) = ++steps_;
    at(clock.time) += delay;
    last_action_ = action;
    return true;
  }

  template <class Action>
  void for_each_open_monitor(Action action) {
    for (std::size_t monitor = 0; monitor < record_.outcomes.size(); ++monitor) {
      if (record_.outcomes[monitor].verdict == Verdict::Open) action(monitor);
    }
  }

  void tell_monitors(ir::Block ir::Monitor::* event) {
    for_each_open_monitor([&](std::size_t monitor) {
      try {
        execute(program_.monitors[monitor].*event, monitor);
      } catch (const RunError& error) {
        fail(monitor, error);
      }
    });
  }

  void execute(const ir::Block& block, std::size_t monitor) {
    const Span& property = program_.monitors[monitor].span;
    const auto value = [&](ir::ExprId id, const Span& span) {
      return evaluate_at(program_.model, id, values_, span);
    };
    for (const ir::Statement& statement : block) {
      match(
          statement.node, [&](const ir::Assignment& a) { at(a.variable) = value(a.value, a.span); },
          [&](const ir::If& i) {
            execute(value(i.condition, property) != 0 ? i.then : i.otherwise, monitor);
          },
          [&](const ir::Check& check) {
            if (value(check.condition, check.span) != 0) return;
            const ir::Type type = program_.model.expressions[check.culprit].type;
            throw RunError(check.span, fmt::format("{} {}", check.complaint,
                                                   to_string(type, value(check.culprit, check.span))));
          },
          [&](const ir::Decide& decide) {
            record_.outcomes[monitor].verdict =
                value(decide.satisfied, property) != 0 ? Verdict::Satisfied : Verdict::Violated;
          });
    }
  }

  void fail(std::size_t monitor, const RunError& error) {
    record_.outcomes[monitor].verdict = Verdict::Error;
    record_.failures[monitor] = {error, steps_, {state().begin(), state().end()}};
  }

  const ir::Program& program_;
  Transitions& transitions_;
  Checkpoints& checkpoints_;
  Stream stream_;
  ir::State values_;
  ir::State next_;
  std::uint32_t steps_ = 0;
  std::uint32_t next_stop_;
  std::optional<ir::ActionId> last_action_;
  Trail trail_;
  RunRecord record_;
};

Interpreter::Interpreter(const ir::Program& program, const RunRules& rules)
    : program_(program), rules_(rules), transitions_(program.model), checkpoints_(program, rules.max_steps) {}

RunRecord Interpreter::run(std::uint64_t number, const std::vector<bool>& watched,
                           const std::function<void(const Visit&)>& observe) {
  Run run(*this, number, watched);
  if (observe) observe(run.visit());
  while (!run.is_over()) {
    if (run.step() && observe) observe(run.visit());
  }
  return std::move(run).finish();
}

void Interpreter::simulate(RunFeed& feed, const std::vector<bool>& watched) {
  while (const std::optional<std::uint64_t> number = feed.next()) {
    Run run(*this, *number, watched);
    for (; !run.is_over(); run.step()) {
      if (feed.is_cancelled()) return;
    }
    feed.record(*number, std::move(run).finish().outcomes);
  }
}

}  // namespace assay::sim
