#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kernel/simulation/trace/recorded_signals.h"

namespace assay::trace {
namespace {

ir::Program counter() {
  ir::Model model;
  model.add({"n", ir::Type::Int, {-300, 300}, 0, ir::Role::Input});
  model.add({"a[1]", ir::Type::Int, {0, 9}, 0, ir::Role::Input});
  model.add({"x", ir::Type::Real, {}, 0, ir::Role::Input});
  model.behaviour = ir::Script{.tick = {1, 1}};
  return ir::Program(std::move(model));
}

RecordedSignals read_signals(const std::string& signals, const std::string& changes, SignalPurpose purpose) {
  const std::string text =
      fmt::format("$timescale 100 ms $end\n{}\n$enddefinitions $end\n{}", signals, changes);
  return read_recorded_signals(whole_span({"in.vcd", text}), counter(), purpose, 1000);
}

/// "value@step..last" for each sample.
std::string values_in(const std::string& signals, const std::string& changes,
                      SignalPurpose purpose = SignalPurpose::Reference) {
  std::string all;
  for (const SignalSample& sample : read_signals(signals, changes, purpose).samples) {
    all += fmt::format("{}{}@{}", all.empty() ? "" : " ", sample.value, sample.step);
    if (sample.held_until > sample.step) all += fmt::format("..{}", sample.held_until);
  }
  return all;
}

TEST(VcdReader, WidthsSignsAndBitSelectsMeanWhatTheStandardSays) {
  struct Case {
    const char *signals, *changes, *expected;
  };
  const std::vector<Case> cases{
      {"$var integer 8 ! n $end", "b11111111 !", "-1@0"},
      {"$var integer 8 ! n $end", "b1111111 !",
       "127@0"},  // A short value is extended with 0, even if signed.
      {"$var reg 8 ! n [7:0] $end", "b11111111 !", "255@0"},
      {"$var reg 32 ! n[31:0] $end", "b11111111111111111111111111111111 !", "4294967295@0"},
      {"$var integer 64 ! n $end", "b1111111111111111111111111111111111111111111111111111111111111101 !",
       "-3@0"},
      {"$var wire 1 ! n [0] $end $var wire 1 % n [2] $end $var wire 1 & n[1] $end", "1! 1% 0&", "5@0"},
      {"$var wire 2 ! n [1:0] $end $var wire 2 % n [3:2] $end", "b1 ! b10 %", "9@0"},
      {"$var wire 2 ! n [0:1] $end $var wire 2 % n [2:3] $end", "b1 ! b10 %", "6@0"},
      {"$var reg 4 ! a[1] [3:0] $end", "b110 !", "6@0"},
      {"$var reg 4 ! \\a [1] $end", "bHL !", "2@0"},
      {"$var real 64 ! x $end $var real 64 ! x $end", "r1.5 !", "1.5@0"}};
  for (const auto& [signals, changes, expected] : cases)
    EXPECT_EQ(values_in(signals, changes), expected) << signals;
}

TEST(VcdReader, AValueHoldsUntilItChangesOrBecomesUnknown) {
  const std::string n = "$var reg 4 ! n $end";
  EXPECT_EQ(values_in(n, "#0 b1 ! #25 b10 ! b11 ! #60"), "1@0..2 3@2.5..5 3@6");
  EXPECT_EQ(values_in(n, "#0 b1 ! #20 bz ! #40 b10 !"), "1@0..1 2@4");
  EXPECT_EQ(values_in(n, "#0 b1 ! #20 b1z ! #40 b10 !"), "1@0..1 2@2..3 2@4");
  EXPECT_EQ(values_in(n, "#0 b1 ! #20 $dumpoff $end #40 $dumpon b1 ! $end"), "1@0..1 1@4");
  EXPECT_THAT(render(read_signals(n, "#0 b1 ! #20 bx ! #40", SignalPurpose::Reference).warnings.at(0)),
              testing::HasSubstr("in.vcd:4:13: warning: 'n' is unknown (x or z) in step 2"));
  // No tick sees this x.
  EXPECT_EQ(values_in(n, "#0 b1 ! #12 bx ! #18 b10 ! #20", SignalPurpose::Inputs), "1@0..1 2@1.8..2");
}

TEST(VcdReader, SaysWhereADumpIsWrong) {
  struct Case {
    const char *signals, *changes, *complaint;
  };
  const std::vector<Case> cases{
      {"$var reg 4 ! n $end", "#0 b1 ! #10 bx ! #20 b1 !",
       "in.vcd:4:13: error: 'n' is unknown (x or z) in step 1"},
      {"$var reg 4 ! n $end", "b10000 !", "not a value of 4 bits"},
      {"$var reg 4 ! n $end", "b1 ?", "no signal has the code '?'"},
      {"$var reg 4 ! n $end", "bx !", "no known value"},
      {"$var reg 9 ! n $end", "b111111111 !", "range [-300, 300], not '511'"},
      {"$var reg 4 ! n [7:0] $end", "", "the size 4"},
      {"$var wire 1 ! n [3] $end", "1!", "lacks bit 0 of 'n'"},
      {"$var wire 2 ! n [1:0] $end $var wire 1 % n [1] $end", "", "do not go on from bit 2"},
      {"$var reg 4 ! n $end $var reg 4 % n $end", "", "a second signal"},
      {"$var event 1 ! n $end", "1!", "is an event"},
      {"$var real 64 ! x $end", "b1 !", "begins with r"},
      {"$timezero 5 $end", "", "offset"}};
  for (const Case& c : cases) {
    EXPECT_THAT([&] { read_signals(c.signals, c.changes, SignalPurpose::Inputs); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(c.complaint)));
  }
  const Source unitless{"in.vcd", "$var reg 4 ! n $end $enddefinitions $end #0 b1 ! #5 b0 !"};
  EXPECT_THAT([&] { read_recorded_signals(whole_span(unitless), counter(), SignalPurpose::Inputs, 1000); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("no $timescale")));
  EXPECT_THAT(render(read_signals("$var reg 4 ! n $end $var reg 4 % xx $end", "b1 !", SignalPurpose::Inputs)
                         .warnings.at(0)),
              testing::HasSubstr("did you mean 'x'?"));
}

}  // namespace
}  // namespace assay::trace
