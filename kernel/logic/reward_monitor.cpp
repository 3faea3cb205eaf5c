// Builds the monitor that computes the reward of one run, with one `build` for each kind of RewardQuery. The
// ceiling is the most that any run can earn, which a sound confidence interval needs. The verdict says only
// whether the reward is finite: see `add_monitor` in monitor.h.

#include <algorithm>

#include "kernel/logic/monitor_kinds.h"
#include "kernel/logic/reward_accumulator.h"
#include "kernel/support/errors.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::Block;
using ir::ExprId;
using ir::If;

class RewardMonitorBuilder {
 public:
  RewardMonitorBuilder(ir::Program& program, const std::vector<RewardItem>& items, const Span& span)
      : model_(program.model),
        pool_(model_.expressions),
        clock_(program),
        span_(span),
        accumulator_(program, items, span),
        value_(accumulator_.sum()) {}

  double ceiling() const { return ceiling_; }

  ir::Monitor build(const ReachabilityReward& reach) {
    // An invalid reward counts as an escape, so that stopping in a BSCC cannot hide the error.
    const ExprId escape = pool_.either(reach.goal, accumulator_.may_be_invalid());
    return {.on_state = accumulator_.earn_arrival() + Block{{If{reach.goal, finish()}}},
            .on_halt = {{ir::Decide{pool_.boolean(false)}}},
            .on_jump = accumulator_.earn_departure(),
            .bscc_rule = ir::BsccRule{escape, pool_.boolean(false), pool_.boolean(true)},
            .value = value_};
  }

  ir::Monitor build(const CumulativeReward& cumulative) {
    // In continuous time, any number of jumps can occur before the time bound.
    const double most = accumulator_.max_transition_reward();
    const double by_jumps = clock_.is_discrete() || most == 0 ? most : ir::infinity;
    ceiling_ = cumulative.time == 0 && !model_.commands().urgent
                   ? 0
                   : cumulative.time * accumulator_.state_rewards().max_value +
                         (std::isinf(by_jumps) ? by_jumps : cumulative.time * by_jumps);
    if (std::isnan(ceiling_)) ceiling_ = ir::infinity;
    accumulator_.limit_to(ceiling_);

    const ExprId time_left =
        pool_.binary(BinaryOp::Subtract, pool_.real(cumulative.time), clock_.entry_time());
    const Block stay_to_the_end = accumulator_.earn_sojourn(time_left) + finish();
    ir::Monitor monitor{.on_state = accumulator_.earn_arrival(),
                        .on_halt = in_absorbing_state(stay_to_the_end),
                        .value = value_};
    if (clock_.is_discrete()) {
      monitor.on_state.push_back({If{clock_.has_reached(cumulative.time), finish()}});
      monitor.on_jump = accumulator_.earn_departure();
    } else {
      monitor.on_jump = {
          {If{clock_.is_left_after(cumulative.time), stay_to_the_end, accumulator_.earn_departure()}}};
    }
    return monitor;
  }

  ir::Monitor build(const InstantaneousReward& instant) {
    ceiling_ = accumulator_.state_rewards().max_value;
    accumulator_.limit_to(ceiling_);
    const Block sample = accumulator_.earn_sojourn(pool_.real(1)) + finish();
    ir::Monitor monitor{.on_halt = accumulator_.check_that_time_passes() + sample, .value = value_};
    if (clock_.is_discrete()) {
      monitor.on_state = {{If{clock_.has_reached(instant.time), sample}}};
    } else {
      monitor.on_jump = {{If{clock_.is_left_after(instant.time), sample}}};
    }
    return monitor;
  }

  ir::Monitor build(const LongRunAverage& run) {
    if (run.is_probability) ceiling_ = 1;
    value_ = model_.add({"average", ir::Type::Real});
    const RewardAccumulator::RewardTerm& rate = accumulator_.state_rewards();
    const ir::VarId recorded = model_.add({"marks made", ir::Type::Int, {0, LongRunAverage::batches + 1}});
    const ExprId batch = model_.read(run.batch_length);
    const ExprId is_open =
        pool_.binary(BinaryOp::LessEqual, model_.read(recorded), pool_.integer(LongRunAverage::batches));
    const ExprId due = pool_.binary(BinaryOp::Multiply, batch,
                                    pool_.binary(BinaryOp::Add, pool_.as_real(model_.read(recorded)),
                                                 pool_.real(LongRunAverage::warm_up)));
    const ExprId wait = pool_.binary(BinaryOp::Subtract, due, clock_.entry_time());
    const ExprId by_then = pool_.binary(BinaryOp::Add, model_.read(accumulator_.sum()),
                                        pool_.binary(BinaryOp::Multiply, rate.total, wait));
    const ir::Element next_total{run.batch_totals, pool_.binary(BinaryOp::CheckIndex, model_.read(recorded),
                                                                pool_.integer(run.batch_totals.size))};
    const ExprId earned =
        pool_.binary(BinaryOp::Subtract, model_.read(run.batch_totals[LongRunAverage::batches]),
                     model_.read(run.batch_totals[0]));
    const ExprId duration = pool_.binary(BinaryOp::Multiply, batch, pool_.real(LongRunAverage::batches));
    const Block record_due_totals{{ir::While{
        pool_.both(is_open, pool_.binary(BinaryOp::Less, wait, clock_.sojourn_time())),
        rate.checks +
            Block{{ir::ElementAssignment{next_total, by_then}},
                  {ir::Assignment{recorded,
                                  pool_.binary(BinaryOp::Add, model_.read(recorded), pool_.integer(1))}},
                  {If{is_open, {}, finish_with(pool_.binary(BinaryOp::Divide, earned, duration))}}}}}};

    ir::Monitor monitor{.on_state = accumulator_.earn_arrival(),
                        .on_halt = in_absorbing_state(rate.checks + finish_with(rate.total)),
                        .value = value_};
    (clock_.is_discrete() ? monitor.on_state : monitor.on_jump).push_back(record_due_totals.front());
    monitor.on_jump = monitor.on_jump + accumulator_.earn_departure();
    return monitor;
  }

  // These kinds need the solver.
  static ir::Monitor build(const TotalReward&) { unreachable(); }
  static ir::Monitor build(const CoSafeReward&) { unreachable(); }
  static ir::Monitor build(const RewardAtGoal&) { unreachable(); }

 private:
  Block in_absorbing_state(const Block& block) {
    return accumulator_.check_that_time_passes() +
           Block{{If{accumulator_.earns_only_state_rewards(), block}}};
  }

  Block finish_with(ExprId value) {
    const ExprId limit = pool_.real(std::min(ceiling_, ir::max_real));
    return Block{{ir::Assignment{value_, pool_.binary(BinaryOp::Min, value, limit)}}} + finish();
  }

  Block finish() {
    const ir::Statement decide{ir::Decide{pool_.boolean(true)}};
    if (ceiling_ < ir::max_real) return {decide};
    const ExprId sum = model_.read(accumulator_.sum());
    const ExprId fits = pool_.binary(BinaryOp::Less, sum, pool_.real(ir::max_real));
    return {{ir::Check{fits, "the reward of a run overflows: it exceeds", sum, span_}}, decide};
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  ClockExpressions clock_;
  const Span& span_;
  RewardAccumulator accumulator_;
  ir::VarId value_;
  double ceiling_ = ir::infinity;
};

}  // namespace

ValueMonitor make_monitor(ir::Program& program, const RewardQuery& query, Horizon horizon, const Span& span) {
  RewardMonitorBuilder builder(program, query.items, span);
  ir::Monitor monitor = std::visit([&](const auto& kind) { return builder.build(kind); }, query.kind);
  if (horizon) {
    const Block cut_off{{ir::Decide{program.model.expressions.boolean(false)}}};
    monitor.on_state.push_back({If{ClockExpressions(program).has_made_steps(*horizon), cut_off}});
    monitor.bscc_rule.reset();
  }
  return {std::move(monitor), {0, builder.ceiling()}};
}

}  // namespace assay::logic
