#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/requirements.h"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string complaint_of(const std::string& model, const std::string& property = "true") {
  smc::CheckRequest request = requirements_request(model, property);
  request.goal.precision.runs = 1;
  request.lanes = 0;
  return error_of(request);
}

struct ErrorCase {
  const char* text;
  const char* complaint;
};

TEST(RequirementsErrors, EachMistakeInAModelIsNamedAndLocated) {
  const std::string given =
      "var speed : double; var n : int; component Out { port out o : int; } "
      "component In { port in i : bool; }\n";
  for (const auto& [text, complaint] : std::initializer_list<ErrorCase>{
           {"instance a : Out; instance b : In; connect a.o -> b.i;", "different types"},
           {"instance b : In;", "not connected"},
           {"input p : bool; instance b : In; connect p -> b.i; connect p -> b.i;", "already"},
           {"tick 10 ms; initial mode M { every 25 ms {} }", "no multiple of the tick"},
           {"initial mode M { every 20 {} }", "unit"},
           {"initial mode M { to M when after(3); }", "unit"},
           {"initial mode M { flow { speed' = 1; } }", "must declare its tick"},
           {"tick 1 s; initial mode M { flow { speed' = 1; } initial mode N { flow { speed' = 2; } } }",
            "another equation"},
           {"tick 1 s; initial mode M { flow { speed' = normal(0, 1); } }", "nothing can be drawn"},
           {"initial mode M { every tick { n = speed; } }", "floor"},
           {"initial mode M { every tick { sped = 1; } }", "did you mean 'speed'"},
           {"initial mode Idle { to Idel; }", "did you mean 'Idle'"},
           {"initial mode M { to M when n; }", "bool"},
           {"label low = n < 0x80000000;", "unsigned in C"},
           {"label low = (n & 0xFF000000) >> 24 == 200;", "unsigned in C"},
           {"label low = (n > 0 ? 0x80000000 : 0) < 1;", "unsigned in C"},
           {"var top : int = max(0x80000000, 1);", "unsigned in C"},
           {"var top : int = abs(0xFFFFFFFF);", "unsigned in C"},
           {"var top : double[2] = [0xFFFFFFFF, 1];", "unsigned in C"},
           {"var top : int = max([0x80000000, 1]);", "unsigned in C"},
           {"module m() { for i in 0..0xFFFFFFFF { n = i; } }", "unsigned in C"},
           {"var top : double = 0xFFFFFFFF;", "unsigned in C"},
           {"mode M {} mode N {}", "initial"},
           {"input x : double;", "range"},
           {"var a : int = b; var b : int = a;", "itself"},
           {"function f(x : int) : int = f(x);", "itself"},
           {"module m() { call m; }", "itself"},
           {"component Loop { instance l : Loop; } instance l : Loop;", "itself"},
           {"component Peek { var v : int = n; } instance p : Peek;", "'n'"},
           {"var big : int[1000][1000];", "100000 elements"},
           {"module m() { for i in 0..1000000000 { n += 1; } }", "limit"}}) {
    EXPECT_THAT(complaint_of(given + text), AllOf(HasSubstr("m.req:2:"), HasSubstr(complaint))) << text;
  }
}

TEST(RequirementsErrors, EachMistakeInAPropertyIsToo) {
  for (const auto& [text, complaint] :
       std::initializer_list<ErrorCase>{{"F a && b", "(F a) && b"},
                                        {"F a && b", "F (a && b)"},
                                        {"F<=2.5 a", "unit"},
                                        {"F[3,2] a", "no tick"},
                                        {"P>=9 [ F a ]", "from 0 to 1"},
                                        {"F bernoulli(0.5)", "nothing can be drawn"},
                                        {"R=? [ mean a ]", "give horizon"},
                                        {"requirement r: whenever a then b;", "within"},
                                        {"requirement r: whenever a then b within 3;", "unit"},
                                        {"requirement r: allways a;", "did you mean 'always'"},
                                        {"requirement r: in mode Rum, never a;", "did you mean 'Run'"}}) {
    EXPECT_THAT(complaint_of("input a : bool; input b : bool; initial mode Run {}", text),
                AllOf(HasSubstr("m.props:1:"), HasSubstr(complaint)))
        << text;
  }
}

TEST(RequirementsErrors, WhatIsPastALimitIsRefused) {
  const auto repeated = [](int count, const std::string& pattern) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
    return text;
  };
  for (const std::string& text :
       {"initial mode M { every tick {" + repeated(2000, "if (n == {0}) n = {1}; else ") + "n = 0; } }",
        "initial mode M {" + repeated(600, "to M when n == {0};") + "}",
        repeated(40, "module m{0}() {{ call m{1}; call m{1}; }}") + "module m40() { n = 1; }",
        repeated(40, "function f{0}(x : int) : int = f{1}(x) + f{1}(x + 1);") +
            "function f40(x : int) : int = x;",
        repeated(200, "component C{0} {{ instance i : C{1}; }}") + "component C200 {} instance i : C0;"}) {
    EXPECT_THAT(complaint_of("var n : int;\n" + text), AllOf(HasSubstr("m.req:2:"), HasSubstr("limit")))
        << text.substr(0, 60);
  }
}

TEST(RequirementsErrors, SeveralAreToldAtOnce) {
  EXPECT_THAT(complaint_of("var a : int = ;\nvar b int;\ninitial mode M { to ; }"),
              AllOf(HasSubstr("m.req:1:"), HasSubstr("m.req:2:"), HasSubstr("m.req:3:")));
  EXPECT_THAT(complaint_of("var n : int; initial mode M { every tick {\nm = 1;\nn = true; }\nto N; }"),
              AllOf(HasSubstr("m.req:2:"), HasSubstr("m.req:3:"), HasSubstr("m.req:4:")));
}

}  // namespace
}  // namespace assay::test
