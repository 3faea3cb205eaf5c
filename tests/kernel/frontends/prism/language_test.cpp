#include <gmock/gmock.h>

#include <regex>

#include "tests/support/checking.h"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string counter =
    "dtmc\nmodule m\n  length : [0..3];\n  [up] length<3 -> (length'=length+1);\nendmodule\n";
const std::string reach = "P=? [ F length=3 ]";

smc::CheckRequest one_run(const std::string& model, const std::string& property,
                          const std::string& constants = {}) {
  smc::CheckRequest request = request_for(model, property, constants);
  request.goal.precision.runs = 1;
  request.lanes = 0;
  return request;
}

bool holds(const std::string& model, const std::string& property, const std::string& constants = {}) {
  return check(one_run(model, property, constants)).tally.statistics.counts.successes == 1;
}

TEST(Language, ExpressionsMeanWhatTheyDoInPrism) {
  for (const std::string truth : {"-2^2 = 4",
                                  "2^3^2 = 512",
                                  "7/2 = 3.5",
                                  "1-2-3 = -4",
                                  "!1=2",
                                  "1<2 = 3<4",
                                  "false => false => false",
                                  "true | false & false",
                                  "(false ? 1 : true ? 2 : 3) = 2",
                                  "mod(-7, 3) = 2",
                                  "round(-3.5) = -3",
                                  "floor(-0.5) = -1",
                                  "ceil(0.1) = 1",
                                  "pow(2, 10) = 1024",
                                  "pow(4, 0.5) = 2",
                                  "log(8, 2) = 3",
                                  "min(3, 1, 2) = 1",
                                  "func(max, 1, 2.5) = 2.5",
                                  ".5 = 5E-1",
                                  "1/0 > 1e308",
                                  "true <=> !false"}) {
    EXPECT_TRUE(holds(counter, "P=? [ F<=0 (" + truth + ") ]")) << truth;
    EXPECT_FALSE(holds(counter, "P=? [ F<=0 !(" + truth + ") ]")) << truth;
  }
}

TEST(Language, DeclarationsComeInAnyOrderAndOldSpellings) {
  EXPECT_TRUE(
      holds("probabilistic formula top = x=N; const N = M+1; const int M; prob p = 1; "
            "module m x : [0..N]; [] !top -> p : (x'=x+1); endmodule label \"top\" = top;",
            "const int K = N; label \"both\" = \"top\" & x=3; P=? [ F=K \"both\" ]", "M=2"));
}

TEST(Language, RenamingSwapsAtOnceAndReachesIntoFormulas) {
  EXPECT_TRUE(
      holds("dtmc formula behind = x<=y; module a x : [0..2]; [go] behind & x<2 -> (x'=y+1); endmodule "
            "module b = a [x=y, y=x] endmodule",
            "P=? [ F=2 x=2 & y=2 ]"));
}

TEST(Language, AnInitBlockNeedsASolution) {
  const std::string model = "dtmc module m x : [0..9]; y : [0..9]; [] false -> true; endmodule ";
  EXPECT_TRUE(holds(model + "init x+y=7 & x-y=3 endinit", "P=? [ F<=0 x=5 & y=2 & \"init\" ]"));

  EXPECT_THAT(error_of(one_run(model + "init x>9 endinit", "P=? [ F x=1 ]")),
              HasSubstr("no state is initial"));
}

TEST(Language, HowAFileWasSavedChangesNothing) {
  const std::string model = "// caf\xE9\n" + counter;
  for (const char* line_end : {"\r\n", "\r", "\n\n \t"}) {
    EXPECT_TRUE(holds("\xEF\xBB\xBF" + std::regex_replace(model, std::regex("\n"), line_end),
                      "\xEF\xBB\xBF" + reach + line_end));
  }
}

TEST(Language, RangesHaveTheirStepInTheMiddleAndTheirEndIncluded) {
  const smc::QuerySet subject(
      one_run(counter + "const int N; const double p;", reach, "N=2:3:8,p=0.1:0.1:0.3"));
  EXPECT_EQ(subject.axes()[0].values, (std::vector<double>{2, 5, 8}));
  EXPECT_THAT(subject.axes()[1].values, testing::Pointwise(testing::DoubleEq(), {0.1, 0.2, 0.3}));
}

TEST(Language, AnErrorPointsAtItsPlaceAndSuggestsTheMend) {
  EXPECT_EQ(error_of(one_run(std::regex_replace(counter, std::regex("length<"), "lenght<"), reach)),
            "m.prism:4:8: error: unknown name 'lenght'\n"
            " 4 |   [up] lenght<3 -> (length'=length+1);\n"
            "   |        ^~~~~~ did you mean 'length'?\n");
}

TEST(Language, MissingConstantsAreNamedAllAtOnce) {
  EXPECT_THAT(error_of(one_run(counter + "const int N; const double rho;",
                               "const T; const unused; P=? [ F<=T length=3 ]")),
              AllOf(HasSubstr("N"), HasSubstr("rho"), HasSubstr("T"), testing::Not(HasSubstr("unused="))));
}

TEST(Language, BadInputIsRefusedByName) {
  struct Case {
    std::string model, property;
    const char* complaint;
  };
  const std::string deep = std::string(100'000, '(') + "true" + std::string(100'000, ')');
  const std::vector<Case> cases{
      {"mdp" + counter.substr(4), reach, "how its choices are made"},
      {counter + "const a = b; const b = a;", reach, "in terms of itself"},
      {counter + "formula f = !f;", reach, "in terms of itself"},
      {counter + "const int k = 4/2;", reach, "int"},
      {counter + "const length = 1;", reach, "already"},
      {counter + "module n y : [0..1] init 2; endmodule", reach, "range"},
      {counter + "module n y : bool; [] true -> (length'=0); endmodule", reach, "length"},
      {counter + "module n y : bool; [] true -> (y'=true) & (y'=false); endmodule", reach, "twice"},
      {counter + "module n y : bool; [] 1 -> true; endmodule", reach, "Boolean"},
      {counter + "module n = m [up=down] endmodule", reach, "length"},
      {counter + "rewards [pu] true : 1; endrewards", reach, "pu"},
      {counter + "rewards true : length-1; endrewards", "R=? [ C<=2 ]", "-1"},
      {counter, "P=? [ F \"end\" ]", "unknown label"},
      {counter, "P=? [ F[3,2] length=3 ]", "no time"},
      {counter, "P=? [ (F length=3) = true ]", "temporal operator is not supported here"},
      {counter + "rewards true : 1; endrewards", "R=? [ F G length=3 ]", "co-safe"},
      {"ctmc" + counter.substr(4), "P=? [ G F<=2 length=3 ]", "time bounds are not supported in nested"},
      {counter, "P=? [ G (length=1 => F=200000 length=3) ]", "past the limits of a monitor"},
      {counter, "P=? [ F P>0.5 [ X length=3 ] ]", "cannot be sampled"},
      {counter, "R=? [ F length=3 ]", "reward"},
      {counter, "P=? [ F " + deep + " ]", "limit"},
  };
  for (const auto& [model, property, complaint] : cases) {
    const std::string error = error_of(one_run(model, property));
    EXPECT_THAT(error.substr(0, error.find('\n')),
                AllOf(testing::ContainsRegex("^m.pr[a-z]+:[0-9]+:[0-9]+: error: "), HasSubstr(complaint)))
        << model;
  }
}

}  // namespace
}  // namespace assay::test
