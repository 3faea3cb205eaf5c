#include <gmock/gmock.h>

#include "kernel/simulation/trace/csv_writer.h"
#include "kernel/simulation/trace/svg_chart.h"
#include "kernel/simulation/trace/variable_selection.h"
#include "kernel/simulation/trace/vcd_writer.h"

namespace assay::trace {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

/// A made-up run of a script with a tick of 2.5 ms.
class Writers : public testing::Test {
 protected:
  void declare(const std::string& name, ir::Type type, const std::vector<std::string>& enumerators = {}) {
    ir::Variable& variable = model_.variables.emplace_back(ir::Variable{name, type});
    if (!enumerators.empty()) variable.enumerators = std::make_shared<std::vector<std::string>>(enumerators);
  }

  std::string written(std::uint32_t last_step, const std::function<ir::State(std::uint32_t)>& state_at,
                      const std::function<void(const RunTrace&, const TextSink&)>& writer) {
    model_.behaviour = ir::Script{.tick = {25, 10'000}};
    const ir::Program program(model_);
    const RunTrace trace{program, declared_variables(program), [&](const TraceVisitor& visit) {
                           for (std::uint32_t step = 0; step <= last_step; ++step)
                             visit({step, model_.script().tick.seconds(step), {}, state_at(step)});
                         }};
    std::string text;
    writer(trace, [&](std::string_view piece) { text += piece; });
    return text;
  }

 private:
  ir::Model model_;
};

void dump(const RunTrace& trace, const TextSink& write) { write_vcd(trace, "my plant", write); }
void chart(const RunTrace& trace, const TextSink& write) {
  write_chart(trace, {.title = "a<b>&c \u00E9\xE9"}, write);
}

TEST_F(Writers, DumpOnlyChangesInScopes) {
  declare("pump.on", ir::Type::Bool);
  declare("n", ir::Type::Int);
  declare("pump.speed", ir::Type::Real);
  declare("mode", ir::Type::Int, {"Idle", "Run"});
  const auto state_at = [](std::uint32_t step) {
    return step < 2 ? ir::State{0, 5, 0.5, 0} : ir::State{1, -2, 0.5, 1};
  };
  EXPECT_THAT(written(3, state_at, dump), EndsWith(R"($timescale 100 us $end
$scope module my_plant $end
$var integer 32 & n $end
$var string 1 ( mode $end
$scope module pump $end
$var wire 1 % on $end
$var real 64 ' speed $end
$upscope $end
$upscope $end
$enddefinitions $end
#0
0%
b101 &
r0.5 '
sIdle (
#50
1%
b11111111111111111111111111111110 &
sRun (
#75
)"));
}

TEST_F(Writers, KeepASpikeOfALongRunInASmallChart) {
  declare("x", ir::Type::Real);
  declare("mode", ir::Type::Int, {"Even", "Odd"});
  const auto state_at = [](std::uint32_t step) {
    return ir::State{step == 123'457 ? 777.0 : step % 7, step % 2 * 1.0};
  };
  const std::string svg = written(1'000'000, state_at, chart);
  EXPECT_THAT(svg, AllOf(HasSubstr(">777<"), HasSubstr(">Odd<"), HasSubstr(">2500<")));
  EXPECT_LT(svg.size(), 100'000);
}

TEST_F(Writers, KeepTextAsText) {
  declare("=a,\"b\"", ir::Type::Int, {"<i> $end"});
  declare("x", ir::Type::Real);
  const auto state_at = [](std::uint32_t) { return ir::State{0, -1.5}; };
  EXPECT_EQ(written(0, state_at, write_csv), "step,time,\"'=a,\"\"b\"\"\",x\n0,0,<i> $end,-1.5\n");
  EXPECT_THAT(written(0, state_at, dump), HasSubstr("\ns<i>__end %\n"));
  EXPECT_THAT(written(1, state_at, chart), AllOf(HasSubstr("a&lt;b&gt;&amp;c \u00E9\uFFFD<"),
                                                 HasSubstr("&lt;i&gt; $end"), Not(HasSubstr("<i>"))));
}

}  // namespace
}  // namespace assay::trace
