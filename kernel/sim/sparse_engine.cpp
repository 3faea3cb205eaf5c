#include "kernel/sim/sparse_engine.h"

namespace assay::sim {

SparseEngine::SparseEngine(const ir::Program& program, const RunRules& rules)
    : program_(program),
      rules_(rules),
      interpreter_(program, rules),
      checkpoints_(program, rules.max_steps),
      transients_(program.model.variables_of(ir::Role::Transient)),
      of_monitors_(program.remembered()),
      values_(program.model.initial_state()),
      moves_(program.model, values_),
      executor_(program.model, values_),
      is_assigned_(values_.size()),
      stream_(rules.seed, 0),
      outcomes_(program.monitors.size()) {
  for (auto i = static_cast<std::uint32_t>(program.state_size); i < values_.size(); ++i) {
    const ir::Variable& variable = program.model.variables[i];
    if (variable.role != ir::Role::Scratch || !variable.is_element) of_monitors_.push_back(ir::VarId{i});
  }
}

void SparseEngine::simulate(RunFeed& feed, const std::vector<bool>& watched) {
  while (const std::optional<std::uint64_t> run = feed.next()) {
    try {
      for (begin_run(feed.start_of(*run), watched); !open_monitors_.empty(); step()) {
        if (feed.is_cancelled()) return;
      }
      conclude();
    } catch (const RunError&) {
      redone_ = interpreter_.run(feed.start_of(*run), watched);
    }
    feed.record(*run, redone_ ? redone_->outcomes : outcomes_);
  }
}

void SparseEngine::assign(ir::VarId variable, ir::Value value) {
  at(variable) = value;
  moves_.touch(variable);
  if (std::exchange(is_assigned_[index(variable)], 1) == 0) assigned_.push_back(variable);
}

void SparseEngine::begin_run(const Start& start, const std::vector<bool>& watched) {
  redone_.reset();
  for (const ir::VarId id : assigned_) {
    assign(id, program_.model[id].initial);
    is_assigned_[index(id)] = 0;
  }
  assigned_.clear();
  for (const ir::VarId id : of_monitors_) at(id) = program_.model[id].initial;
  for (std::uint32_t i = 0; i < start.origin.size(); ++i) assign(ir::VarId{i}, start.origin[i]);
  steps_ = static_cast<std::uint32_t>(at(program_.clock.steps));
  for (const auto& [variable, value] : start.settings) assign(variable, value);
  moves_.refresh();

  stream_ = Stream(rules_.seed, start.stream, start.phase);
  next_stop_ = checkpoints_.next_stop(steps_);
  trail_.clear();
  open_monitors_.clear();
  for (std::size_t i = 0; i < watched.size(); ++i) {
    outcomes_[i] = {watched[i] ? Verdict::Open : Verdict::Unwatched};
    if (watched[i]) open_monitors_.push_back(i);
  }
  if (start.origin.empty()) tell_monitors(&ir::Monitor::on_state, steps_);
}

void SparseEngine::step() {
  const ir::Model& model = program_.model;
  const ir::Clock& clock = program_.clock;
  for (const auto& [id, value, span] : model.derived) assign(id, evaluate_at(model, value, values_, span));
  moves_.refresh();
  moves_.check();
  if (moves_.is_final()) tell_monitors(&ir::Monitor::on_halt, steps_);
  if (open_monitors_.empty()) return;

  const MoveTree::Node option = moves_.choose_option(stream_);
  double delay = model.time == ir::Time::Continuous ? stream_.exponential() / moves_.total() : 1;
  if (model.urgent && evaluate_at(model, *model.urgent, values_, {}) != 0) delay = 0;
  at(clock.action) = moves_.action_of(option);
  at(clock.delay) = delay;
  tell_monitors(&ir::Monitor::on_jump, steps_ + 1);
  if (open_monitors_.empty()) return;

  changes_.clear();
  moves_.take(option, stream_, changes_);
  for (const ir::VarId id : transients_) assign(id, model[id].initial);
  for (const auto& [id, value] : changes_) assign(id, value);
  at(clock.steps) = ++steps_;
  at(clock.time) += delay;
  tell_monitors(&ir::Monitor::on_state, steps_);
  if (steps_ == next_stop_ && !open_monitors_.empty()) pass_checkpoint();
}

void SparseEngine::pass_checkpoint() {
  const ir::State snapshot = checkpoints_.snapshot_of(values_);
  for (const auto& [variable, value] : checkpoints_.inspect(snapshot, steps_, trail_, outcomes_))
    at(variable) = value;
  std::erase_if(open_monitors_, [&](std::size_t i) { return outcomes_[i].verdict != Verdict::Open; });
  next_stop_ = checkpoints_.next_stop(steps_);
}

void SparseEngine::tell_monitors(ir::Block ir::Monitor::* event, std::uint32_t steps) {
  std::erase_if(open_monitors_, [&](std::size_t i) {
    const ir::Monitor& monitor = program_.monitors[i];
    if ((monitor.*event).empty()) return false;
    const std::optional<bool> holds = executor_.execute(monitor.*event, monitor.span);
    if (holds) outcomes_[i] = {*holds ? Verdict::Satisfied : Verdict::Violated, steps};
    return holds.has_value();
  });
}

void SparseEngine::conclude() {
  for (std::size_t i = 0; i < outcomes_.size(); ++i) {
    const ir::Monitor& monitor = program_.monitors[i];
    if (outcomes_[i].verdict == Verdict::Unwatched) continue;
    if (monitor.value) outcomes_[i].value = at(*monitor.value);
    outcomes_[i].triggered = monitor.triggered && at(*monitor.triggered) != 0;
  }
}

std::unique_ptr<Engine> make_scalar_engine(const ir::Program& program, const RunRules& rules) {
  if (program.model.script) return std::make_unique<Interpreter>(program, rules);
  return std::make_unique<SparseEngine>(program, rules);
}

}  // namespace assay::sim
