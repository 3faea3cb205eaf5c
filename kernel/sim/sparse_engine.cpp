#include "kernel/sim/sparse_engine.h"

#include "kernel/sim/interpreter.h"
#include "kernel/sim/move_tree.h"

namespace assay::sim {
namespace {

constexpr std::uint32_t steps_between_looks_at_the_feed = 256;

/// If a run throws RunError, the interpreter repeats it and reports the exact outcome.
class SparseEngine final : public Engine {
 public:
  SparseEngine(const ir::Program& program, const RunRules& rules)
      : program_(program),
        model_(program.model),
        rules_(rules),
        checkpoints_(program, rules.max_steps),
        transients_(model_.variables_of(ir::Role::Transient)),
        of_monitors_(program.remembered()),
        initial_(model_.initial_state()),
        tape_(model_),
        is_assigned_(model_.variables.size()),
        seeder_(rules.seed),
        outcomes_(program.monitors.size()) {
    for (auto i = static_cast<std::uint32_t>(program.state_size); i < model_.variables.size(); ++i) {
      const ir::Variable& variable = model_.variables[i];
      if (variable.role != ir::Role::Scratch || !variable.is_element) of_monitors_.push_back(ir::VarId{i});
    }

    write_routines();
    values_ = tape_.variables();
  }

  void simulate(RunFeed& feed, const std::vector<bool>& watched) override {
    while (const std::optional<std::uint64_t> run = feed.next()) {
      try {
        for (begin_run(feed.start_of(*run), watched); !open_.empty(); step()) {
          if (steps_ % steps_between_looks_at_the_feed == 0 && feed.is_cancelled()) return;
        }
        conclude();
      } catch (const RunError&) {
        if (!interpreter_) interpreter_.emplace(program_, rules_);
        redone_ = interpreter_->run(feed.start_of(*run), watched);
      }
      feed.record(*run, redone_ ? redone_->outcomes : outcomes_);
    }
  }

  ir::State last_state() const override {
    return redone_ ? redone_->last_state : ir::State(values_.begin(), values_.end());
  }

 private:
  using Routine = std::optional<Tape::Place>;
  struct Watcher {
    std::size_t monitor;
    Routine on_state, on_halt, on_jump;
  };

  void write_routines() {
    TapeWriter writer(tape_);
    moves_.emplace(model_, tape_, writer);
    const auto write = [&](const ir::Block& block) {
      return block.empty() ? Routine() : writer.write_block(block);
    };
    for (const ir::Monitor& monitor : program_.monitors) {
      watchers_.push_back(
          {watchers_.size(), write(monitor.on_state), write(monitor.on_halt), write(monitor.on_jump)});
    }
    for (const ir::Assignment& derived : model_.derived)
      derived_.emplace_back(derived.variable, writer.write_value(derived.value));
    if (model_.urgent) urgent_ = writer.write_test(*model_.urgent);
  }

  ir::Value& at(ir::VarId variable) { return values_[index(variable)]; }

  [[gnu::always_inline]] void assign(ir::VarId variable, ir::Value value) {
    at(variable) = value;
    moves_->touch(variable, value);
    if (std::exchange(is_assigned_[index(variable)], 1) == 0) assigned_.push_back(variable);
  }

  void begin_run(const Start& start, const std::vector<bool>& watched) {
    redone_.reset();
    for (const ir::VarId id : assigned_) {
      assign(id, initial_[index(id)]);
      is_assigned_[index(id)] = 0;
    }
    assigned_.clear();
    for (const ir::VarId id : of_monitors_) at(id) = initial_[index(id)];
    for (std::uint32_t i = 0; i < start.origin.size(); ++i) assign(ir::VarId{i}, start.origin[i]);
    steps_ = static_cast<std::uint32_t>(at(program_.clock.steps));
    for (const auto& [variable, value] : start.settings) assign(variable, value);

    tape_.stream() = Stream(seeder_.first_state(start.stream, start.phase));
    next_stop_ = checkpoints_.next_stop(steps_);
    trail_.clear();
    open_.clear();
    for (std::size_t i = 0; i < watched.size(); ++i) {
      outcomes_[i] = {watched[i] ? Verdict::Open : Verdict::Unwatched};
      if (watched[i]) open_.push_back(watchers_[i]);
    }
    if (start.origin.empty()) tell_monitors(&Watcher::on_state, steps_);
  }

  void step() {
    const ir::Clock& clock = program_.clock;
    MoveTree& moves = *moves_;
    for (const auto& [id, routine] : derived_) assign(id, tape_.run(routine));
    moves.enter();
    if (moves.is_final()) tell_monitors(&Watcher::on_halt, steps_);
    if (open_.empty()) return;

    const MoveTree::Node option = moves.choose_option();
    double delay = model_.time == ir::Time::Continuous ? tape_.stream().exponential() / moves.total() : 1;
    if (urgent_ && tape_.run(*urgent_) != 0) delay = 0;
    at(clock.action) = moves.action_of(option);
    at(clock.delay) = delay;
    tell_monitors(&Watcher::on_jump, steps_ + 1);
    if (open_.empty()) return;

    tape_.changes().clear();
    moves.take(option);
    for (const ir::VarId id : transients_) assign(id, initial_[index(id)]);
    for (const auto& [id, value] : tape_.changes()) assign(id, value);
    at(clock.steps) = ++steps_;
    at(clock.time) += delay;
    tell_monitors(&Watcher::on_state, steps_);
    if (steps_ == next_stop_ && !open_.empty()) pass_checkpoint();
  }

  void pass_checkpoint() {
    const ir::State snapshot = checkpoints_.snapshot_of(values_);
    for (const auto& [variable, value] : checkpoints_.inspect(snapshot, steps_, trail_, outcomes_))
      at(variable) = value;
    drop_decided();
    next_stop_ = checkpoints_.next_stop(steps_);
  }

  [[gnu::always_inline]] void tell_monitors(Routine Watcher::* event, std::uint32_t steps) {
    bool has_any_decided = false;
    for (const Watcher& watcher : open_) {
      const Routine& routine = watcher.*event;
      if (const ir::Value holds = routine ? tape_.run(*routine) : Tape::no_result; holds != Tape::no_result) {
        outcomes_[watcher.monitor] = {holds != 0 ? Verdict::Satisfied : Verdict::Violated, steps};
        has_any_decided = true;
      }
    }
    if (has_any_decided) drop_decided();
  }

  void drop_decided() {
    std::erase_if(open_,
                  [&](const Watcher& each) { return outcomes_[each.monitor].verdict != Verdict::Open; });
  }

  void conclude() {
    for (std::size_t i = 0; i < outcomes_.size(); ++i) {
      const ir::Monitor& monitor = program_.monitors[i];
      if (outcomes_[i].verdict == Verdict::Unwatched) continue;
      if (monitor.value) outcomes_[i].value = at(*monitor.value);
      outcomes_[i].triggered = monitor.triggered && at(*monitor.triggered) != 0;
    }
  }

  const ir::Program& program_;
  const ir::Model& model_;
  RunRules rules_;
  std::optional<Interpreter> interpreter_;
  Checkpoints checkpoints_;
  std::vector<ir::VarId> transients_;
  std::vector<ir::VarId> of_monitors_;  // Includes the run counters.
  ir::State initial_;

  Tape tape_;
  std::optional<MoveTree> moves_;
  std::vector<Watcher> watchers_;
  std::vector<std::pair<ir::VarId, Tape::Place>> derived_;
  Routine urgent_;

  std::span<ir::Value> values_;
  // The variables assigned in this run. Only they must be reset for the next.
  std::vector<ir::VarId> assigned_;
  std::vector<std::uint8_t> is_assigned_;
  Seeder seeder_;
  Trail trail_;
  std::uint32_t steps_ = 0, next_stop_ = 0;
  std::vector<Outcome> outcomes_;
  std::vector<Watcher> open_;
  std::optional<RunRecord> redone_;
};

}  // namespace

std::unique_ptr<Engine> make_scalar_engine(const ir::Program& program, const RunRules& rules) {
  if (program.model.script) return std::make_unique<Interpreter>(program, rules);
  return std::make_unique<SparseEngine>(program, rules);
}

}  // namespace assay::sim
