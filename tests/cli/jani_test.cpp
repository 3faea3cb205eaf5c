// How `check` reads JANI models.

#include <cmath>
#include <numbers>

#include "tests/cli/jani_fixture.h"

namespace assay::test::jani {
namespace {

TEST_F(Jani, SynchronisedRatesMultiplyAndAnActionNeedsAVector) {
  describe("ctmc", {variable("x", "int", 0), variable("y", "int", 0)},
           {automaton("p", {edge({to("b", {set("x", 1)}, 0.25), to("b", {}, 0.75)},
                                 {{"action", "go"}, {"rate", written("r")}}),
                            edge({to("b")}, {{"action", "lost"}})}),
            automaton("q", {edge({to("b", {set("y", 1)})}, {{"action", "come"}, {"rate", written(0.5)}})})});
  model["constants"] = {{{"name", "r"}, {"type", "real"}}, {{"name", "T"}, {"type", "real"}}};
  model["system"]["syncs"] = {{{"synchronise", Json::array({"go", "come"})}}};
  const Json soon = eventually(op("=", op("+", "x", "y"), 2), {{"time-bounds", {{"upper", "T"}}}});
  const Json results = results_of(command(soon) + " --const r=4,T=1:2");
  expect_within(results.at(0), 0.25 * (1 - std::exp(-2)));
  expect_within(results.at(1), 0.25 * (1 - std::exp(-4)));
  EXPECT_THAT(refusal_of(command(soon) + " --const r=4"), HasSubstr("T has no value"));
}

TEST_F(Jani, AssignmentsRunInTheOrderOfTheirIndicesAcrossAutomata) {
  describe(
      "dtmc", {variable("x", "int", 1), variable("y", "int", 2), variable("message", "int", 0, true)},
      {automaton("p", {edge({to("b", {set("message", 7, -1), set("x", "y"), set("y", op("*", "x", "y"), 1)})},
                            go)}),
       automaton("q", {edge({to("b", {set("y", op("+", "message", "x"))})}, go)})});
  model["system"]["syncs"] = {{{"synchronise", Json::array({"go", "go"})}}};
  // At index 0, x becomes 2 and y 7 + 1.
  EXPECT_EQ(mean(expected("y", {}, "step-instant", 1)), 16);
}

TEST_F(Jani, AnAutomatonThatIsListedTwiceHasTwoStates) {
  Json counter = automaton("p", {edge({to("b", {set("n", op("+", "n", "own")), set("own", 5)})})});
  counter["variables"] = Json::array({variable("own", "int", 1)});
  describe("dtmc", {variable("n", "int", 0)}, {counter});
  model["system"]["elements"].push_back({{"automaton", "p"}});
  EXPECT_EQ(mean(expected("n", {}, "step-instant", 9)), 2);
  EXPECT_THAT(shell("assay simulate m.jani").out, HasSubstr("p_2.own"));
}

TEST_F(Jani, RewardsAreOfStepsTimeOrExits) {
  Json coin = automaton("p", {edge({to("a", {set("cost", 4)}, 0.75), to("b", {set("done", true)}, 0.25)},
                                   {{"rate", written(2)}})});
  coin["locations"][0]["transient-values"] = {{{"ref", "cost"}, {"value", 10}}};
  describe("ctmc", {variable("done", "bool", false), variable("cost", "real", 1, true)}, {coin});
  // There are 4 jumps in the mean, of which the last has the initial value, and they take 2 units of time.
  EXPECT_NEAR(mean(expected("cost", {"steps"}, "reach", "done")), 3 * 4 + 1, 0.5);
  EXPECT_NEAR(mean(expected("cost", {"time"}, "reach", "done")), 20, 0.7);
  EXPECT_NEAR(mean(expected("cost", {"exit"}, "reach", "done")), 40, 1.3);
  expect_within(result(expected("cost", {}, "time-instant", 2)), 1 + 9 * std::exp(-1));
}

TEST_F(Jani, TwoAutomataMayGiveATransientVariableOnlyOneValue) {
  const auto giving = [](const char* name, int value) {
    Json made = automaton(name, {});
    made["locations"][0]["transient-values"] = {{{"ref", "cost"}, {"value", value}}};
    return made;
  };
  const Json query = expected("cost", {}, "step-instant", 1);
  describe("dtmc", {variable("cost", "real", 0, true)}, {giving("p", 2), giving("q", 2)});
  EXPECT_EQ(mean(query), 2);
  describe("dtmc", {variable("cost", "real", 0, true)}, {giving("p", 2), giving("q", 3)});
  EXPECT_THAT(refusal_of(command(query)), HasSubstr("may give 'cost' different values"));
}

TEST_F(Jani, RatesMayBeWrittenAsSharesOfTheirSum) {
  const Json up = op("*", 1.5, "x");
  const Json sum = op("+", up, 1.0);
  const auto leave_with = [&](const Json& other) {
    describe(
        "ctmc", {variable("x", "int", 2)},
        {automaton("p", {edge({to("b", {set("x", 3)}, op("/", up, sum)), to("b", {}, op("/", other, sum))},
                              {{"rate", written(sum)}})})});
  };
  const Json soon = eventually(op("=", "x", 3), {{"time-bounds", {{"upper", 0.5}}}});
  leave_with(1.0);
  expect_within(result(soon), 0.75 * (1 - std::exp(-2)));
  leave_with(2.0);
  EXPECT_NE(shell(command(soon)).status, 0);
}

TEST_F(Jani, TheLimitOfATypeIsNoCeiling) {
  describe("dtmc", {variable("x", "int", 0)},
           {automaton("p", {edge({to("a", {set("x", op("+", "x", 1))}, 0.5), to("a", {}, 0.5)})})});
  EXPECT_EQ(result(expected("x", {}, "step-instant", 4))["guarantee"], "one-sided");
  const Json capped = result(expected(op("min", "x", 1), {}, "step-instant", 4));
  EXPECT_EQ(capped["guarantee"], "sound");
  expect_within(capped, 15.0 / 16);
}

TEST_F(Jani, ARewardOfStepsReadsTheStateThatIsLeft) {
  describe("dtmc", {variable("x", "int", 1)},
           {automaton("p", {edge({to("a", {set("x", op("*", 2, "x"))})})})});
  for (const char* engine : {" --lanes 0", " --lanes 8"}) {
    EXPECT_EQ(result(expected("x", {"steps"}, "step-instant", 4), engine)["estimate"], 1 + 2 + 4 + 8);
  }
}

TEST_F(Jani, TheLongRunCountsAnOrdinaryVariableOnce) {
  describe("dtmc", {variable("x", "int", 1)},
           {automaton("p", {edge({to("a", {set("x", op("-", 4, "x"))})})})});
  EXPECT_NEAR(result({{"op", "Smin"}, {"exp", "x"}}, " --length 360")["estimate"], 2, 1e-9);
}

TEST_F(Jani, ARealStaysWithinItsBounds) {
  const Json unit{{"kind", "bounded"}, {"base", "real"}, {"lower-bound", 0}, {"upper-bound", 1}};
  describe("dtmc", {variable("x", unit, 0)},
           {automaton("p", {edge({to("a", {set("x", op("+", "x", 0.75))})})})});
  for (const char* engine : {" --lanes 0", " --lanes 8"}) {
    EXPECT_THAT(shell(command(expected("x", {}, "step-instant", 3)) + engine).err,
                HasSubstr("sets 'x' to 1.5, outside its range"));
  }
}

TEST_F(Jani, TransientsArgumentsAndResultsStayWithinTheirBounds) {
  const Json small{{"kind", "bounded"}, {"base", "int"}, {"lower-bound", 0}, {"upper-bound", 2}};
  const auto call = [](const char* name) {
    return Json{{"op", "call"}, {"function", name}, {"args", {"x"}}};
  };
  describe("dtmc", {variable("x", "int", 0), variable("t", small, 0, true), variable("s", small, 0, true)},
           {automaton("p", {edge({to("a", {set("x", op("+", "x", 1)), set("t", "x")})})})});
  model["automata"][0]["locations"][0]["transient-values"] = {{{"ref", "s"}, {"value", "x"}}};
  model["functions"] = {
      {{"name", "takes"}, {"type", "int"}, {"parameters", {{{"name", "k"}, {"type", small}}}}, {"body", "k"}},
      {{"name", "gives"},
       {"type", small},
       {"parameters", {{{"name", "k"}, {"type", "int"}}}},
       {"body", "k"}}};
  for (const auto& [reward, kind] : std::vector<std::pair<Json, const char*>>{
           {"t", "steps"}, {"s", "exit"}, {call("takes"), "exit"}, {call("gives"), "exit"}}) {
    EXPECT_EQ(mean(expected(reward, {kind}, "step-instant", 2)), 0 + 1) << reward;
    for (const char* engine : {" --lanes 0", " --lanes 8"}) {
      EXPECT_THAT(refusal_of(command(expected(reward, {kind}, "step-instant", 4)) + engine),
                  HasSubstr("outside the bounds of its type"));
    }
  }
}

TEST_F(Jani, EachMoveOfACtmcNeedsARate) {
  const Json soon = eventually(op("=", "x", 1), {{"time-bounds", {{"upper", 1}}}});
  const Json passive = automaton("p", {edge({to("b", {set("x", 1)})}, go)});
  for (const bool has_rate : {true, false}) {
    Json partner = edge({to("b")}, go);
    if (has_rate) partner["rate"] = written(2);
    describe("ctmc", {variable("x", "int", 0)}, {passive, automaton("q", {partner})});
    model["system"]["syncs"] = {{{"synchronise", Json::array({"go", "go"})}}};
    if (has_rate) expect_within(result(soon), 1 - std::exp(-2));
  }
  EXPECT_THAT(refusal_of(command(soon)), HasSubstr("has no rate"));
  describe("ctmc", {variable("x", "int", 0)}, {automaton("p", {edge({to("b")})})});
  EXPECT_THAT(refusal_of(command(soon)), HasSubstr("has no rate"));
}

TEST_F(Jani, HasArraysFunctionsAndReals) {
  const Json squares{{"op", "ac"}, {"var", "i"}, {"length", 3}, {"exp", op("*", "i", "i")}};
  const Json half{{"op", "call"}, {"function", "half"}, {"args", {element("v", 2)}}};
  describe("dtmc", {variable("v", {{"kind", "array"}, {"base", "real"}}, squares), variable("k", "int", 0)},
           {automaton("p", {edge({to("a", {set(element("v", "k"), half),
                                           set(element("v", 2), op("+", element("v", 2), 1)),
                                           set("k", op("-", 1, "k"))})})})});
  model["functions"] = {{{"name", "half"},
                         {"type", "real"},
                         {"parameters", {{{"name", "k"}, {"type", "real"}}}},
                         {"body", op("/", "k", 2)}}};
  EXPECT_EQ(mean(expected(op("+", op("*", 10, element("v", 0)), element("v", 1)), {}, "step-instant", 2)),
            10 * 2 + 2.5);
}

TEST_F(Jani, TheRestrictionSettlesTheInitialState) {
  describe("dtmc",
           {{{"name", "x"},
             {"type", {{"kind", "bounded"}, {"base", "int"}, {"lower-bound", 0}, {"upper-bound", 9}}}},
            variable("y", "int", 3)},
           {automaton("p", {})});
  EXPECT_EQ(results_of(command(eventually(true))).size(), 10);
  model["restrict-initial"] = written(op("=", "x", op("+", "y", 1)));
  EXPECT_EQ(mean(expected("x", {}, "step-instant", 0)), 4);
}

TEST_F(Jani, BoundsAreOfStepsTimeOrRewards) {
  describe("ctmc", {variable("done", "bool", false), variable("cost", "real", 0, true)},
           {automaton("p", {edge({to("a", {set("cost", 2)}, 0.5), to("b", {set("done", true)}, 0.5)},
                                 {{"rate", written(1)}})})});
  const auto spending = [](const Json& bounds) {
    return eventually(
        "done", {{"reward-bounds", {{{"exp", "cost"}, {"accumulate", {"steps"}}, {"bounds", bounds}}}}});
  };
  expect_within(result(eventually("done", {{"step-bounds", {{"upper", 3}}}})), 7.0 / 8);
  expect_within(result(spending({{"upper", 2}})), 3.0 / 4);
  expect_within(result(spending({{"upper", 2}, {"upper-exclusive", true}})), 1.0 / 2);
  expect_within(result(spending({{"lower", 4}})), 1.0 / 4);
  EXPECT_EQ(result(op("<", 0.7, spending({{"upper", 2}})))["verdict"], "holds");
  expect_within(result(op("-", 1, spending({{"upper", 2}}))), 1.0 / 4);
}

TEST_F(Jani, AMarkovAutomatonChoosesAtOnceAndThenWaits) {
  const auto choice = [](int pace) {
    return edge({to("a", {set("pace", pace)})}, {{"guard", written(op("=", "pace", 0))}});
  };
  describe("ma", {variable("pace", "int", 0), variable("done", "bool", false)},
           {automaton("p", {choice(1), choice(4),
                            edge({to("b", {set("done", true)})}, {{"rate", written(op("+", "pace", 1))}})})});
  Json soon = eventually("done", {{"time-bounds", {{"upper", 0.2}}}});
  expect_within(result(soon, " --effort 0.01")["attained"], 1 - std::exp(-1));
  soon["op"] = "Pmin";
  expect_within(result(soon, " --effort 0.01")["attained"], 1 - std::exp(-0.4));
  EXPECT_NEAR(result(expected(1, {"time"}, "reach", "done"), " --effort 0.01")["estimate"], 0.2, 0.01);
}

TEST_F(Jani, SamplesHaveTheMeansOfTheirDistributions) {
  using std::numbers::pi;
  const std::vector<std::tuple<const char*, std::vector<Json>, double>> laws{
      {"DiscreteUniform", {1, 6}, 3.5},
      {"Bernoulli", {0.3}, 0.3},
      {"Binomial", {0.25, 8}, 2},
      {"Geometric", {0.25}, 4},
      {"Poisson", {2.5}, 2.5},
      {"Uniform", {1, 2}, 1.5},
      {"Normal", {30, 2}, 30},
      {"FoldedNormal", {0, 1}, std::sqrt(2 / pi)},
      {"LogNormal", {0, 0.5}, std::exp(0.125)},
      {"Laplace", {50, 2}, 50},
      {"Chi", {2}, std::sqrt(pi / 2)},
      {"ChiSquared", {3}, 3},
      {"Exponential", {4}, 0.25},
      {"Erlang", {3, 2}, 1.5},
      {"Pareto", {2, 5}, 2.5},
      {"Rayleigh", {2}, std::sqrt(2 * pi)},
      {"Weibull", {2, 3}, 3 * std::tgamma(1.5)},
      {"Triangular", {0, 4, 2}, 2}};
  for (const auto& [name, arguments, truth] : laws) {
    describe("dtmc", {variable("x", "real", 0)},
             {automaton("p", {edge({to("b", {set("x", {{"distribution", name}, {"args", arguments}})})})})});
    const Json found = result(expected("x", {}, "step-instant", 1));
    EXPECT_NEAR(found["estimate"], truth, 4.5 * found["standard_error"].get<double>()) << name;
    EXPECT_EQ(result(expected("x", {}, "step-instant", 1), " --lanes 0"), found) << name;
  }
}

TEST_F(Jani, ALongSumIsNoDeepRecursion) {
  constexpr int terms = 20'000;
  describe("dtmc", {variable("x", "int", 1)}, {automaton("p", {})});
  const std::string run = command(expected("SUM", {}, "step-instant", 0));
  std::string sum;
  for (int i = 1; i < terms; ++i) sum += R"({"op": "+", "right": 1, "left": )";
  std::string text = scratch.read("m.jani");
  scratch.write("m.jani", text.replace(text.find(R"("SUM")"), 5, sum + "1" + std::string(terms - 1, '}')));
  EXPECT_EQ(results_of(run).at(0)["estimate"], terms);
}

TEST_F(Jani, RefusesByNameAndPlace) {
  scratch.write("torn.jani", "{\n  \"type\": dtmc\n}");
  EXPECT_THAT(refusal_of("assay check torn.jani"), HasSubstr("torn.jani:2:11: error: this is not JSON"));
  scratch.write("timed.jani", "{\"jani-version\": 1, \"name\": \"\\\"\",\r\n \"type\": \"pta\"}");
  EXPECT_THAT(refusal_of("assay check timed.jani"), HasSubstr("timed.jani:2:10: error: timed automata"));
  describe("dtmc", {variable("count", "int", 0)}, {automaton("p", {edge({to("b", {set("count", 1)})})})});
  const std::vector<std::pair<Json, const char*>> queries{
      {eventually("cuont"), "did you mean 'count'?"},
      {eventually("count"), "expected a bool"},
      {eventually(op("≥", eventually(true), 0.5)), "cannot be sampled"}};
  for (const auto& [query, complaint] : queries)
    EXPECT_THAT(refusal_of(command(query)), HasSubstr(complaint));
}

Json list_of(const std::vector<Json>& elements) { return {{"op", "av"}, {"elements", elements}}; }

TEST_F(Jani, TheRowsOfAnArrayMayDifferInLength) {
  const Json rows{{"kind", "array"}, {"base", {{"kind", "array"}, {"base", "int"}}}};
  const Json last = element(element("rows", "i"), "i");
  describe("dtmc",
           {variable("rows", rows, list_of({list_of({1}), list_of({2, 7})})), variable("i", "int", 0)},
           {automaton("p", {edge({to("a", {set(last, op("*", last, 10)), set("i", op("-", 1, "i"))})})})});
  const Json sum = op("+", op("+", element(element("rows", 0), 0), element(element("rows", 1), 0)), last);
  EXPECT_EQ(mean(expected(sum, {}, "step-instant", 3)), 100 + 2 + 70);
  EXPECT_THAT(refusal_of(command(eventually(op("=", element(element("rows", "i"), 1), 7)))),
              HasSubstr("index"));
}

/// It counts to 2 with steps that succeed half of the time, and each attempt costs C.
class JaniCounter : public Jani {
 protected:
  JaniCounter() {
    const Json pay = set("cost", "C");
    describe(
        "dtmc", {variable("n", up_to(2), 0), variable("cost", "real", 0, true)},
        {automaton("p", {edge({to("a", {set("n", op("+", "n", 1)), pay}, 0.499999), to("a", {pay}, 0.499999)},
                              when(op("<", "n", 2)))})});
    model["constants"] = {{{"name", "C"}, {"type", "int"}}};
  }

  double solved(const Json& query, const std::string& options = "") {
    command(query);
    return results_of("assay check m.jani --const C=3 --method solve --epsilon 1e-7" + options)
        .at(0)["estimate"];
  }
};

TEST_F(JaniCounter, PropertiesInPrismSyntaxHaveRewardsAndTerms) {
  expect_within(result(true, R"( --const C=3 --property 'R{"cost"}=? [ C<=2 ]')"), 6);
  expect_within(result(true, R"( --const C=3 --property '1 - P=? [ F{"cost"}<=6 "deadlock" ]')"), 0.75);
}

TEST_F(JaniCounter, TheSolverTakesNestedQueriesFiltersAndOtherExpectations) {
  const Json total{{"op", "Emax"}, {"exp", "cost"}, {"accumulate", {"steps"}}};
  const auto filter = [](const char* name, const Json& values, const Json& states) {
    return Json{{"op", "filter"}, {"fun", name}, {"values", values}, {"states", states}};
  };
  EXPECT_NEAR(solved(total), 12, 1e-6);
  EXPECT_NEAR(solved(filter("sum", total, unary("¬", {{"op", "initial"}}))), 6, 1e-6);
  EXPECT_NEAR(solved(expected(op("*", "n", 5), {}, "reach", {{"op", "deadlock"}})), 10, 1e-6);
  EXPECT_NEAR(solved(expected(1, {"steps"}, "reach", op("<", total, 7))), 2, 1e-6);
  EXPECT_EQ(solved(op("+", "n", "C")), 3);
  EXPECT_NEAR(solved(true, " --property 'filter(avg, R=? [ C ])'"), 6, 1e-6);
}

}  // namespace
}  // namespace assay::test::jani
