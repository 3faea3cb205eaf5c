#include "kernel/smc/check_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "kernel/simulation/choice/simulator_portfolio.h"
#include "kernel/simulation/choice/simulator_team.h"
#include "kernel/smc/batch_sampler.h"
#include "kernel/smc/check_wire.h"
#include "kernel/smc/methods/pilot.h"
#include "kernel/support/checksum.h"

namespace assay::smc {
namespace {

/// Tells the choice of simulator how much the starting states of the runs vary. They vary freely in a
/// scheduler search, which tries thousands of schedulers, and under failure biasing, which keeps a likelihood
/// ratio in the state.
simulation::RunStarts starts_under(const std::optional<methods::Tuning>& tuning) {
  if (!tuning) return simulation::RunStarts::Plain;
  const bool are_few = tuning->is_finished() && tuning->sampling != stats::SamplingMethod::FailureBiasing;
  return are_few ? simulation::RunStarts::Few : simulation::RunStarts::Arbitrary;
}

/// Keeps the lowered program and the simulators of the last stream, so that a further batch of that stream
/// needs no compiling.
class CheckRunner final : public JobRunner {
 public:
  explicit CheckRunner(const CheckRequest& request)
      : request_(request), query_set_(request), chooser_(request.lanes) {}

  void prepare(WorkStreamId stream, ByteView payload) override {
    const CheckBatch batch = decode_check_batch(payload);
    is_solving_ = batch.solver.has_value();
    if (is_solving_) return;
    queries_ =
        batch.only_query ? std::vector<std::size_t>{*batch.only_query} : query_set_.streams().at(stream);
    const std::optional<methods::Tuning>& tuning = batch.tuning;
    const PreparedKey key{stream, tuning ? tuning->stages.size() : 0};
    if (key != prepared_key_) {
      simulators_.reset();
      choice_ = nullptr;
      portfolio_.reset();
      group_.reset();
      prepared_key_ = key;
      if (!tuning || tuning->is_finished() || tuning->is_searching())
        group_ = query_set_.make_group(queries_, tuning);
    }
    if (!group_) return;
    const simulation::RunRules rules{request_.rules.seed, tuning && tuning->is_searching()
                                                              ? tuning->tournament.step_cap
                                                              : request_.rules.max_steps};
    if (!portfolio_) portfolio_.emplace(chooser_, group_->program, rules, starts_under(tuning));
    const simulation::SimulatorChoice& fastest =
        portfolio_->choose(tuning ? 0 : batch.expected_remaining_runs / cores_);
    if (std::exchange(choice_, &fastest) != &fastest) simulators_.reset(portfolio_->measured_simulator());
  }

  Bytes run(UnitRange units, ByteView payload, const WorkerContext& context) override {
    CheckBatch batch = decode_check_batch(payload);
    if (batch.solver)
      return encode(run_solver_task(query_set_, request_.input, *batch.solver, context, known_states_));
    if (batch.tuning && !batch.tuning->is_finished())
      return encode(std::vector{batch.tuning->is_searching() ? run_scheduler_trials(batch, context)
                                                             : run_pilot_stage(*batch.tuning, context)});

    const UnitRange runs{units.first - (batch.tuning ? batch.tuning->units : 0), units.count};
    BatchSampler sampler(request_, *group_, runs, std::move(batch), context);
    const Seconds time = on_each_simulator(
        context, request_.rules,
        [&](const std::shared_ptr<simulation::Simulator>& simulator) { sampler.run_thread(simulator); });
    const double threads = context.team.size();
    const auto run_count = static_cast<double>(runs.count);
    cores_ = std::min(context.team.size(), available_cores());
    if (!context.cancelled)
      portfolio_->record({run_count / threads, (run_count + sampler.steps()) / threads, time});
    return encode(sampler.results());
  }

  proto::SimulatorUse simulator_used() const override {
    if (is_solving_) return {};
    return {choice_ != nullptr ? choice_->name : "", !chooser_.may_compile()};
  }

 private:
  using PreparedKey =
      std::pair<WorkStreamId, std::size_t>;  // A stream, and the number of pilot stages that remain.

  /// Returns the mean processor time of the threads.
  Seconds on_each_simulator(const WorkerContext& context, const simulation::RunRules& rules,
                            const simulation::SimulatorTeam::ThreadWork& work) {
    std::atomic<double> seconds = 0;
    simulators_.run(&context.team, *choice_, group_->program, rules,
                    [&](const std::shared_ptr<simulation::Simulator>& simulator) {
                      const Seconds start = thread_time();
                      work(simulator);
                      seconds += (thread_time() - start).count();
                    });
    return Seconds{seconds / context.team.size()};
  }

  BatchResult run_pilot_stage(const methods::Tuning& tuning, const WorkerContext& context) try {
    const methods::QueryContext query_context = query_set_.query_context(queries_.front());
    const std::string unit =
        fmt::format("pilot {:x} {} {:x}", checksum(encode(request_)), prepared_key_->first,
                    checksum(encode(CheckBatch{.tuning = tuning})));
    statespace::ReplayLog log(context.group.checkpoints, unit, context.cancelled);
    BatchResult batch_result{.tuning =
                                 run_next_stage(query_context, tuning, {chooser_, context.cancelled, log})};
    log.discard();
    return batch_result;
  } catch (const InputError& error) {
    return {.error = error.what()};
  } catch (const methods::Cancelled&) {
    return {};
  }

  BatchResult run_scheduler_trials(const CheckBatch& batch, const WorkerContext& context) {
    const methods::SchedulerTournament& tournament = batch.tuning->tournament;
    const simulation::RunRules rules{request_.rules.seed, tournament.step_cap};
    const std::size_t count = batch.trials.size();
    const std::size_t per_claim = std::clamp<std::size_t>(count / context.team.size() / 8, 1, 256);
    BatchResult batch_result{.scores = std::vector<double>(count)};
    std::atomic<std::size_t> next_trial = 0;
    std::mutex mutex;
    std::map<std::size_t, std::string> errors;
    const auto score_claimed_trials = [&](const std::shared_ptr<simulation::Simulator>& simulator) {
      methods::BatchSimulator batch_simulator(group_->program, rules, simulator, context.cancelled);
      for (std::size_t first = next_trial.fetch_add(per_claim); first < count;
           first = next_trial.fetch_add(per_claim)) {
        const std::size_t claimed = std::min(per_claim, count - first);
        try {
          score_trials(batch_simulator, *group_->scheduler_parameters, group_->members.front().quantity,
                       tournament, std::span(batch.trials).subspan(first, claimed),
                       std::span(batch_result.scores).subspan(first, claimed));
        } catch (const InputError& error) {
          const std::scoped_lock lock(mutex);
          errors[first] = error.what();
          return;
        } catch (const methods::Cancelled&) {
          return;
        }
      }
    };
    portfolio_->record({.time = on_each_simulator(context, rules, score_claimed_trials)});
    if (!errors.empty()) batch_result.error = errors.begin()->second;
    return batch_result;
  }

  CheckRequest request_;
  QuerySet query_set_;
  simulation::SimulatorChooser chooser_;
  bool is_solving_ = false;  // The current stream is a task of the numerical engine.
  numeric::StateSpaceCache known_states_;
  std::vector<std::size_t> queries_;  // Those of the prepared stream of runs.
  unsigned cores_ = available_cores();
  std::optional<PreparedKey> prepared_key_;
  std::unique_ptr<QueryGroup> group_;  // Null during a pilot stage that builds its own programs.
  std::optional<simulation::SimulatorPortfolio> portfolio_;
  const simulation::SimulatorChoice* choice_ = nullptr;
  simulation::SimulatorTeam simulators_;
};

}  // namespace

std::unique_ptr<JobRunner> make_check_runner(const CheckRequest& request) {
  return std::make_unique<CheckRunner>(request);
}

}  // namespace assay::smc
