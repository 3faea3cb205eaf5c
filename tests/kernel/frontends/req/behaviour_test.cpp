#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/requirements.h"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// A model whose only mode has these parts.
std::string running(const std::string& declarations, const std::string& parts) {
  return declarations + "\ninitial mode Run {\n" + parts + "\n}";
}

/// Appends a digit to `log`, so that it tells what ran and in which order.
std::string logged(std::string model) {
  for (std::size_t at = 0; (at = model.find('#', at)) != std::string::npos;)
    model.replace(at, 2, std::string("log = log * 10 + ") + model[at + 1] + ";");
  return "var log : int;\n" + model;
}

TEST(Requirements, ExpressionsMeanWhatTheyDoInC) {
  for (const std::string truth :
       {"-7 / 2 == -3", "-7 % 2 == -1", "7 / 2.0 == 3.5", "1 + 2 * 3 == 7", "round(-2.5) == -3",
        "floor(-0.5) == -1", "ceil(0.1) == 1", "(0x0F & 6 | 1 << 4) == 22", "-8 >> 1 == -4", "~0 == -1",
        "false -> false -> false", "true || false && false", "sat(7, 0, 5) == 5", "max([1, 9, 3]) == 9",
        "1500 ms == 1.5", "dt == 1", "lookup(1.5, [1, 2, 4], [10, 20, 0]) == 15",
        "lookup(9, [1, 2, 4], [10, 20, 0]) == 0", "lookup(0.5, 1, [0, 1], [0, 4], [[0, 4], [8, 12]]) == 5"}) {
    EXPECT_EQ(trace_text_of("b", "var b : bool = " + truth + ";", 0), "true") << truth;
  }
}

TEST(Requirements, AFloatRoundsOnEachAssignment) {
  float expected = 0;
  for (int i = 0; i < 1000; ++i) expected = static_cast<float>(expected + 0.1);
  EXPECT_EQ(values_of("x", running("var x : float;", "every tick { x += 0.1; }"), 1000).back(), expected);
  EXPECT_EQ(values_of("x", running("var x : float = 16777216;", "every tick { x += 1; }"), 3).back(), 0x1p24);
}

TEST(Requirements, InitialValuesComeInTheOrderOfTheirNeeds) {
  EXPECT_EQ(
      trace_text_of(
          "a", "var a : int = b + C; var b : int in [4, 9]; const C : int = D * 2; const D : int = 5;", 0),
      "14");
}

TEST(Requirements, BlocksAreDueInTheFirstTickAndThenOnceAPeriod) {
  const std::string declarations = "var n : int;";
  EXPECT_EQ(trace_text_of("n", running(declarations, "every 30 ms { n += 10; } every 20 ms { n += 1; }"), 7),
            "0 11 11 12 22 23 23 34");
  EXPECT_EQ(trace_text_of("n", running(declarations, "every 3 ticks offset 1 ticks { n += 1; }"), 5),
            "0 0 1 1 1 2");
  EXPECT_EQ(trace_text_of(
                "n", running(declarations, "every 3 s { n += 1; } to Run when after(2 s);") + "tick 1 s;", 5),
            "0 1 1 2 2 3");
}

TEST(Requirements, AModuleRunsOnlyIfItsPreconditionHolds) {
  EXPECT_EQ(trace_text_of("n",
                          running("var n : int; module up(in n; out n) requires n < 2 { n += 1; }",
                                  "every tick { call up; }"),
                          3),
            "0 1 2 2");
}

TEST(Requirements, ModesAreEnteredFromOutsideAndLeftFromInside) {
  const std::string model = logged(R"(
      initial mode A { entry { #1 } exit { #7 } every tick { #3 } to D do { #5 }
        initial mode B { entry { #2 } exit { #6 } every tick { #4 } to B; } }
      mode C { entry { #8 } initial mode E {} mode D { entry { #9 } } })");
  EXPECT_EQ(trace_text_of("log", model, 2), "12 123456789 123456789");
}

TEST(Requirements, ATransitionIntoAFalseGuardIsRolledBack) {
  const std::string model = R"(var n : int;
      initial mode A { priority 1 to B do { n = 100; } to D; priority 2 to C do { n += 1; } }
      mode B { guard n < 50; } mode C {} mode D {})";
  EXPECT_EQ(trace_text_of("n", model, 1), "0 1");
  EXPECT_EQ(trace_text_of("mode", model, 1), "A C");
}

TEST(Requirements, AnEntryGuardSeesTheModeThatItLeadsInto) {
  EXPECT_EQ(trace_text_of("mode", "initial mode A { to B; } mode B { guard active(B) && !active(A); }", 2),
            "A B B");
}

TEST(Requirements, ARolledBackActionSendsNothing) {
  const std::string model = R"(
      component Source { port out o : int; initial mode A { to B do { send o(5); } } mode B { guard false; } }
      component Sink { port in i : int; } instance a : Source; instance b : Sink; connect a.o -> b.i;)";
  EXPECT_EQ(trace_text_of("b.i", model, 3), "0 0 0 0");
}

TEST(Requirements, APastWithoutAValueFaultsOnlyWhenItIsRead) {
  const std::string declarations = "var n : int; var q : int;";
  EXPECT_EQ(
      trace_text_of("q", running(declarations, "every tick { if (n > 0) q = last(6 / n); n += 1; }"), 3),
      "0 0 6 3");
  EXPECT_THAT(fault_of(running(declarations, "every tick { q = last(6 / n); }")), HasSubstr("m.req:3:"));
}

TEST(Requirements, HistoryCountsInThePeriodOfItsBlock) {
  const std::string declarations = "tick 1 s; var n : int = 5; var old : int; var b : bool;";
  const auto trace_text = [&](const std::string& name, const std::string& part) {
    return trace_text_of(name, running(declarations, "every tick { n += 1; } " + part), 5);
  };
  EXPECT_EQ(trace_text("old", "every tick { old = last(n); }"), "0 5 6 7 8 9");
  EXPECT_EQ(trace_text("old", "every tick { old = last(n, 3); }"), "0 5 5 5 6 7");
  EXPECT_EQ(trace_text("old", "every 2 s { old = last(n); }"), "0 5 5 6 6 8");
  EXPECT_EQ(trace_text("b", "every tick { b = duration(n > 5, 1500 ms); }"),
            "false false false true true true");
  EXPECT_EQ(trace_text("b", "every tick { b = first() || after(4 s); }"), "false true false false true true");
}

const std::string pipeline = R"(
    component Source { port out o : int; var n : int;
      initial mode M { every 2 ticks { n += 1; send o(0); send o(n); } } }
    component Sink { port in i : int; var seen : int;
      initial mode M { every tick { seen = present(i) ? i : -i; } } }
    component Box { port in i : int; instance inner : Sink; connect i -> inner.i; }
    instance sink : Sink; instance source : Source; instance box : Box; instance direct : Sink;
    input given : int ~ 7;
    connect source.o -> sink.i; connect source.o -> box.i; connect given -> direct.i;)";

TEST(Requirements, AMessageTakesOneTickAndIsThenStored) {
  EXPECT_EQ(trace_text_of("sink.seen", pipeline, 5), "0 0 1 -1 2 -2");
  EXPECT_EQ(trace_text_of("box.inner.seen", pipeline, 5), "0 0 1 -1 2 -2");
  EXPECT_EQ(trace_text_of("direct.seen", pipeline, 2), "0 7 7");
}

TEST(Requirements, SubstepsFollowTheClassicalRungeKuttaMethod) {
  // On x' = -x, a step of h multiplies by the Taylor polynomial of degree 4.
  const auto factor = [](double h) { return 1 - h + h * h / 2 - h * h * h / 6 + h * h * h * h / 24; };
  const std::string declarations = "tick 500 ms; var x : double = 1; var v : double[2] = [0, 1];";
  EXPECT_NEAR(values_of("x", running(declarations, "flow substeps 1 { x' = -x; }"), 4).back(),
              std::pow(factor(0.5), 4), 1e-15);
  EXPECT_NEAR(values_of("x", running(declarations, "flow substeps 5 { x' = -x; }"), 4).back(),
              std::pow(factor(0.1), 20), 1e-15);
  EXPECT_NEAR(values_of("x", running(declarations, "flow { x' = 4 * time * time * time; }"), 4).back(), 17,
              1e-13);
  EXPECT_NEAR(
      values_of("v[0]", running(declarations, "flow substeps 50 { v[0]' = v[1]; v[1]' = -v[0]; }"), 4).back(),
      std::sin(2.0), 1e-9);
}

TEST(Requirements, EachKindOfFaultIsNamedWithItsLine) {
  const std::string declarations = "var n : int in [0, 3]; var i : int = 1; var x : double; var a : int[2];";
  for (const auto& [part, complaint] : std::initializer_list<std::pair<const char*, const char*>>{
           {"every tick { n += 1; }", "outside"},
           {"every tick { i *= 1000; }", "overflow"},
           {"every tick { i = i / n; }", "zero"},
           {"every tick { x = log(x); }", "-inf"},
           {"every tick { i += 1; a[i] = 1; }", "index"},
           {"every tick { assert n > 0; }", "assert"},
           {"guard i < 3; every tick { i += 1; }", "guard"},
           {"every tick { x = normal(0, x - 1); }", "deviation"}}) {
    EXPECT_THAT(fault_of(running(declarations, part)), AllOf(HasSubstr("m.req:3:"), HasSubstr(complaint)))
        << part;
  }
}

TEST(Requirements, AFaultLeavesTheValuesFromJustBeforeIt) {
  const std::string model =
      running("var n : int in [0, 2]; var m : int;", "every tick { m += 1; n += 1; m += 10; }");
  EXPECT_EQ(trace_text_of("n", model, 9), "0 1 2 2");
  EXPECT_EQ(trace_text_of("m", model, 9), "0 11 22 23");
  EXPECT_EQ(
      trace_text_of("a[0]", running("var a : int[2] in [0, 1];", "every tick { a = [1, a[1] + 2]; }"), 9),
      "0 0");
}

}  // namespace
}  // namespace assay::test
