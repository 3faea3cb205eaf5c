#include <algorithm>
#include <map>

#include "kernel/logic/clock_terms.h"
#include "kernel/logic/monitor_kinds.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::Block;
using ir::ExprId;
using ir::If;

/// The items of one kind, added up.
struct Earnings {
  ExprId total;
  Block checks;  ///< That each item which applies is a proper reward.
  double most = 0;
};

class RewardMonitorBuilder {
 public:
  RewardMonitorBuilder(ir::Program& program, const std::vector<RewardItem>& items, Span span)
      : program_(program),
        pool_(program.model.expressions),
        clock_(program),
        items_(items),
        span_(std::move(span)),
        value_(program.model.add({"reward", ir::Type::Real})),
        state_(add_up(false)),
        jump_(add_up(true)) {}

  double ceiling() const { return ceiling_; }

  ir::Monitor build(const Reach& reach) {
    // An improper reward counts as an escape: a trap must not hide an error.
    std::vector<ExprId> escapes{reach.goal};
    for (const RewardItem& item : items_) {
      escapes.push_back(pool_.both(item.guard, pool_.negation(is_proper(item.value))));
    }
    return {.on_state = {{If{reach.goal, finish()}}},
            .on_halt = {{ir::Decide{pool_.boolean(false)}}},
            .on_jump = earn_whole_step(),
            .trap = ir::TrapRule{pool_.any_of(escapes), pool_.boolean(false), pool_.boolean(true)},
            .value = value_};
  }

  ir::Monitor build(const Cumulative& cumulative) {
    // In continuous time, no bound limits the number of jumps.
    const double jumps_most = clock_.is_discrete() || jump_.most == 0 ? jump_.most : ir::infinity;
    ceiling_ = cumulative.time == 0 ? 0 : cumulative.time * (state_.most + jumps_most);

    const ExprId time_left = pool_.binary(BinaryOp::Subtract, pool_.real(cumulative.time), clock_.entry());
    const Block stay_to_the_end = earn_stay(time_left) + finish();
    // A self-loop goes on earning for its jumps, where a deadlock does not.
    const ExprId no_more_jumps = jump_.most == 0 && jump_.checks.empty()
                                     ? pool_.boolean(true)
                                     : ir::deadlock_condition(program_.model);
    ir::Monitor monitor{.on_halt = {{If{no_more_jumps, stay_to_the_end}}}, .value = value_};
    if (clock_.is_discrete()) {
      monitor.on_state = {{If{clock_.has_reached(cumulative.time), finish()}}};
      monitor.on_jump = earn_whole_step();
    } else {
      monitor.on_jump = {{If{clock_.outlasts(cumulative.time), stay_to_the_end, earn_whole_step()}}};
    }
    return monitor;
  }

  ir::Monitor build(const Instant& instant) {
    ceiling_ = state_.most;
    const Block sample = state_.checks + earn(state_.total) + finish();
    ir::Monitor monitor{.on_halt = sample, .value = value_};
    if (clock_.is_discrete()) {
      monitor.on_state = {{If{clock_.has_reached(instant.time), sample}}};
    } else {
      monitor.on_jump = {{If{clock_.outlasts(instant.time), sample}}};
    }
    return monitor;
  }

 private:
  ExprId is_proper(ExprId reward) {
    return pool_.both(pool_.binary(BinaryOp::LessEqual, pool_.real(0), reward),
                      pool_.binary(BinaryOp::LessEqual, reward, pool_.real(ir::max_real)));
  }

  Earnings add_up(bool for_jumps) {
    Earnings earnings{};
    std::vector<ExprId> terms;
    std::map<std::optional<ir::ActionId>, double> most_by_action;  // A jump has only one action.
    for (const RewardItem& item : items_) {
      if (item.action.has_value() != for_jumps) continue;
      ExprId applies = item.guard;
      if (item.action) {
        const ExprId taken = pool_.binary(BinaryOp::Equal, program_.model.read(program_.clock.action),
                                          pool_.constant(ir::Type::Int, *item.action));
        applies = pool_.both(taken, applies);
      }
      terms.push_back(pool_.select(applies, item.value, pool_.real(0)));
      most_by_action[item.action] += std::max(0.0, pool_[terms.back()].range.high);
      const ExprId fine = pool_.either(pool_.negation(applies), is_proper(item.value));
      if (pool_.constant_value(fine) != 1) {
        earnings.checks.push_back({ir::Check{
            fine, "a reward must be finite and not negative, but this one is", item.value, item.span}});
      }
    }
    earnings.total = pool_.sum_of(terms);
    for (const auto& [action, most] : most_by_action) earnings.most = std::max(earnings.most, most);
    return earnings;
  }

  /// Rounding could carry a long sum past the ceiling that the statistics rely on.
  Block earn(ExprId amount) {
    const ExprId sum = pool_.binary(BinaryOp::Add, program_.model.read(value_), amount);
    const ExprId limit = pool_.real(std::min(ceiling_, ir::max_real));
    return {
        {ir::Assignment{value_, pool_.select(pool_.binary(BinaryOp::Less, sum, limit), sum, limit), span_}}};
  }

  Block earn_stay(ExprId duration) {
    if (pool_.constant_value(state_.total) == 0) return state_.checks;
    return state_.checks + earn(pool_.binary(BinaryOp::Multiply, state_.total, duration));
  }

  Block earn_whole_step() {
    const Block stay = earn_stay(clock_.stay());
    return pool_.constant_value(jump_.total) == 0 ? stay : stay + jump_.checks + earn(jump_.total);
  }

  Block finish() {
    const ir::Statement decide{ir::Decide{pool_.boolean(true)}};
    if (ceiling_ < ir::max_real) return {decide};
    const ExprId value = program_.model.read(value_);
    const ExprId fits = pool_.binary(BinaryOp::Less, value, pool_.real(ir::max_real));
    return {{ir::Check{fits, "the reward of a run overflows: it exceeds", value, span_}}, decide};
  }

  ir::Program& program_;
  ir::ExprPool& pool_;
  ClockTerms clock_;
  const std::vector<RewardItem>& items_;
  Span span_;
  ir::VarId value_;
  Earnings state_;
  Earnings jump_;
  double ceiling_ = ir::infinity;
};

}  // namespace

ValueMonitor make_monitor(ir::Program& program, const RewardQuery& query, const Span& span) {
  RewardMonitorBuilder builder(program, query.items, span);
  ir::Monitor monitor = std::visit([&](const auto& extent) { return builder.build(extent); }, query.extent);
  return {std::move(monitor), {0, builder.ceiling()}};
}

}  // namespace assay::logic
