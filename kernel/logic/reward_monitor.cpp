#include <algorithm>

#include "kernel/logic/earnings.h"
#include "kernel/logic/monitor_kinds.h"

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
        earnings_(program, items, span),
        value_(earnings_.sum()) {}

  double ceiling() const { return ceiling_; }

  ir::Monitor build(const Reach& reach) {
    // An invalid reward counts as an escape, so that stopping in a BSCC cannot hide the error.
    const ExprId escape = pool_.either(reach.goal, earnings_.may_be_improper());
    return {.on_state = earnings_.earn_arrival() + Block{{If{reach.goal, finish()}}},
            .on_halt = {{ir::Decide{pool_.boolean(false)}}},
            .on_jump = earnings_.earn_departure(),
            .trap = ir::TrapRule{escape, pool_.boolean(false), pool_.boolean(true)},
            .value = value_};
  }

  ir::Monitor build(const Cumulative& cumulative) {
    // In continuous time, any number of jumps can occur before the time bound.
    const double most = earnings_.most_in_a_jump();
    const double by_jumps = clock_.is_discrete() || most == 0 ? most : ir::infinity;
    ceiling_ = cumulative.time == 0 && !model_.urgent
                   ? 0
                   : cumulative.time * earnings_.in_states().most +
                         (std::isinf(by_jumps) ? by_jumps : cumulative.time * by_jumps);
    if (std::isnan(ceiling_)) ceiling_ = ir::infinity;
    earnings_.limit_to(ceiling_);

    const ExprId time_left = pool_.binary(BinaryOp::Subtract, pool_.real(cumulative.time), clock_.entry());
    const Block stay_to_the_end = earnings_.earn_stay(time_left) + finish();
    ir::Monitor monitor{
        .on_state = earnings_.earn_arrival(), .on_halt = at_rest(stay_to_the_end), .value = value_};
    if (clock_.is_discrete()) {
      monitor.on_state.push_back({If{clock_.has_reached(cumulative.time), finish()}});
      monitor.on_jump = earnings_.earn_departure();
    } else {
      monitor.on_jump = {{If{clock_.outlasts(cumulative.time), stay_to_the_end, earnings_.earn_departure()}}};
    }
    return monitor;
  }

  ir::Monitor build(const Instant& instant) {
    ceiling_ = earnings_.in_states().most;
    earnings_.limit_to(ceiling_);
    const Block sample = earnings_.earn_stay(pool_.real(1)) + finish();
    ir::Monitor monitor{.on_halt = earnings_.check_that_time_passes() + sample, .value = value_};
    if (clock_.is_discrete()) {
      monitor.on_state = {{If{clock_.has_reached(instant.time), sample}}};
    } else {
      monitor.on_jump = {{If{clock_.outlasts(instant.time), sample}}};
    }
    return monitor;
  }

  ir::Monitor build(const LongRun& run) {
    if (run.is_share) ceiling_ = 1;
    value_ = model_.add({"average", ir::Type::Real});
    const Earnings::Income& rate = earnings_.in_states();
    const ir::VarId marked = model_.add({"marks made", ir::Type::Int, {0, LongRun::batches + 1}});
    const ExprId batch = model_.read(run.batch_length);
    const ExprId is_open =
        pool_.binary(BinaryOp::LessEqual, model_.read(marked), pool_.integer(LongRun::batches));
    const ExprId due = pool_.binary(
        BinaryOp::Multiply, batch,
        pool_.binary(BinaryOp::Add, pool_.as_real(model_.read(marked)), pool_.real(LongRun::warm_up)));
    const ExprId wait = pool_.binary(BinaryOp::Subtract, due, clock_.entry());
    const ExprId by_then = pool_.binary(BinaryOp::Add, model_.read(earnings_.sum()),
                                        pool_.binary(BinaryOp::Multiply, rate.total, wait));
    const ir::Element mark{run.marks,
                           pool_.binary(BinaryOp::Index, model_.read(marked), pool_.integer(run.marks.size))};
    const ExprId earned =
        pool_.binary(BinaryOp::Subtract, model_.read(run.marks[LongRun::batches]), model_.read(run.marks[0]));
    const ExprId duration = pool_.binary(BinaryOp::Multiply, batch, pool_.real(LongRun::batches));
    const Block mark_those_due{{ir::While{
        pool_.both(is_open, pool_.binary(BinaryOp::Less, wait, clock_.stay())),
        rate.checks + Block{{ir::ElementAssignment{mark, by_then}},
                            {ir::Assignment{
                                marked, pool_.binary(BinaryOp::Add, model_.read(marked), pool_.integer(1))}},
                            {If{is_open, {}, yield(pool_.binary(BinaryOp::Divide, earned, duration))}}}}}};

    ir::Monitor monitor{.on_state = earnings_.earn_arrival(),
                        .on_halt = at_rest(rate.checks + yield(rate.total)),
                        .value = value_};
    (clock_.is_discrete() ? monitor.on_state : monitor.on_jump).push_back(mark_those_due.front());
    monitor.on_jump = monitor.on_jump + earnings_.earn_departure();
    return monitor;
  }

 private:
  Block at_rest(const Block& block) {
    return earnings_.check_that_time_passes() + Block{{If{earnings_.has_only_time_left(), block}}};
  }

  Block yield(ExprId value) {
    const ExprId limit = pool_.real(std::min(ceiling_, ir::max_real));
    return Block{{ir::Assignment{value_, pool_.binary(BinaryOp::Min, value, limit)}}} + finish();
  }

  Block finish() {
    const ir::Statement decide{ir::Decide{pool_.boolean(true)}};
    if (ceiling_ < ir::max_real) return {decide};
    const ExprId sum = model_.read(earnings_.sum());
    const ExprId fits = pool_.binary(BinaryOp::Less, sum, pool_.real(ir::max_real));
    return {{ir::Check{fits, "the reward of a run overflows: it exceeds", sum, span_}}, decide};
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  ClockTerms clock_;
  const Span& span_;
  Earnings earnings_;
  ir::VarId value_;
  double ceiling_ = ir::infinity;
};

}  // namespace

ValueMonitor make_monitor(ir::Program& program, const RewardQuery& query, Horizon horizon, const Span& span) {
  RewardMonitorBuilder builder(program, query.items, span);
  ir::Monitor monitor = std::visit([&](const auto& extent) { return builder.build(extent); }, query.extent);
  if (horizon) {
    const Block cut_off{{ir::Decide{program.model.expressions.boolean(false)}}};
    monitor.on_state.push_back({If{ClockTerms(program).has_made(*horizon), cut_off}});
    monitor.trap.reset();
  }
  return {std::move(monitor), {0, builder.ceiling()}};
}

}  // namespace assay::logic
