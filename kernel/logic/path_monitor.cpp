#include "kernel/logic/clock_terms.h"
#include "kernel/logic/monitor_kinds.h"

namespace assay::logic {
namespace {

using ir::Block;
using ir::ExprId;
using ir::If;

class PathMonitorBuilder {
 public:
  PathMonitorBuilder(ir::Program& program, bool negated)
      : pool_(program.model.expressions), clock_(program), negated_(negated) {}

  ir::Monitor build(const Next& next) {
    return {.on_state = {{If{clock_.has_jumped(), decide(next.goal)}}}, .on_halt = decide(next.goal)};
  }

  ir::Monitor build(const Until& until) {
    const Block succeed = decide(pool_.boolean(true));
    const Block fail = decide(pool_.boolean(false));
    const ExprId arrived = pool_.both(clock_.has_reached(until.earliest), until.goal);
    const ExprId strayed = pool_.negation(until.stay);
    // A state that `on_state` has let pass satisfies `stay`, so lasting into the window is enough.
    const ExprId early_goal = pool_.both(pool_.negation(clock_.has_reached(until.earliest)), until.goal);

    ir::Monitor monitor{.on_halt = decide(early_goal)};
    if (clock_.is_discrete()) {
      const ExprId hopeless = pool_.either(clock_.has_reached(until.latest), strayed);
      monitor.on_state = {{If{arrived, succeed, {{If{hopeless, fail}}}}}};
    } else {
      monitor.on_state = {{If{arrived, succeed, {{If{strayed, fail}}}}}};
      const ExprId lasts_into_window =
          until.earliest > 0 ? pool_.both(clock_.outlasts(until.earliest), early_goal) : pool_.boolean(false);
      monitor.on_jump = {{If{lasts_into_window, succeed, {{If{clock_.outlasts(until.latest), fail}}}}}};
    }
    if (until.latest == ir::infinity) monitor.trap = {pool_.either(until.goal, strayed), negated_};
    return monitor;
  }

 private:
  Block decide(ExprId holds) { return {{ir::Decide{negated_ ? pool_.negation(holds) : holds}}}; }

  ir::ExprPool& pool_;
  ClockTerms clock_;
  bool negated_;
};

}  // namespace

ir::Monitor make_monitor(ir::Program& program, const PathQuery& query) {
  PathMonitorBuilder builder(program, query.negated);
  return std::visit([&](const auto& path) { return builder.build(path); }, query.path);
}

}  // namespace assay::logic
