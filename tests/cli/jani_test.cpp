#include <cmath>
#include <numbers>

#include "tests/support/program.h"

namespace assay::test {
namespace {

Json op(const char* name, const Json& left, const Json& right) {
  return {{"op", name}, {"left", left}, {"right", right}};
}
Json written(const Json& value) { return {{"exp", value}}; }
Json set(const Json& target, const Json& value, int order = 0) {
  return {{"ref", target}, {"value", value}, {"index", order}};
}
Json element(const Json& array, const Json& index) {
  return {{"op", "aa"}, {"exp", array}, {"index", index}};
}

Json variable(const char* name, const Json& type, const Json& initial, bool is_transient = false) {
  return {{"name", name}, {"type", type}, {"initial-value", initial}, {"transient", is_transient}};
}

Json to(const char* location, const std::vector<Json>& assignments = {}, const Json& probability = 1) {
  return {{"location", location}, {"assignments", assignments}, {"probability", written(probability)}};
}

/// From the location "a".
Json edge(const std::vector<Json>& destinations, Json more = Json::object()) {
  more.update({{"location", "a"}, {"destinations", destinations}});
  return more;
}

Json automaton(const char* name, const std::vector<Json>& edges) {
  return {{"name", name},
          {"locations", {{{"name", "a"}}, {{"name", "b"}}}},
          {"initial-locations", {"a"}},
          {"edges", edges}};
}

Json eventually(const Json& goal, Json more = Json::object()) {
  more.update({{"op", "F"}, {"exp", goal}});
  return {{"op", "Pmax"}, {"exp", more}};
}

Json expected(const Json& reward, const std::vector<std::string>& sums, const char* end, const Json& where) {
  return {{"op", "Emin"}, {"exp", reward}, {"accumulate", sums}, {end, where}};
}

class Jani : public Program {
 protected:
  void describe(const char* type, const std::vector<Json>& variables, const std::vector<Json>& automata) {
    model = {{"jani-version", 1}, {"type", type}, {"variables", variables}, {"automata", automata}};
    for (const Json& each : automata) model["system"]["elements"].push_back({{"automaton", each["name"]}});
  }

  std::string command(const Json& question) {
    model["properties"] = {
        {{"name", "p"},
         {"expression",
          {{"op", "filter"}, {"fun", "values"}, {"states", {{"op", "initial"}}}, {"values", question}}}}};
    scratch.write("m.jani", "\xEF\xBB\xBF" + model.dump(1));
    return "assay check m.jani --runs 20000 --seed 1 --confidence 0.9999";
  }

  Json result(const Json& question, const std::string& options = "") {
    return results_of(command(question) + options).at(0);
  }
  double mean(const Json& question) { return result(question)["estimate"]; }

  Json model;
};

const Json go{{"action", "go"}};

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
  const Json question = expected("cost", {}, "step-instant", 1);
  describe("dtmc", {variable("cost", "real", 0, true)}, {giving("p", 2), giving("q", 2)});
  EXPECT_EQ(mean(question), 2);
  describe("dtmc", {variable("cost", "real", 0, true)}, {giving("p", 2), giving("q", 3)});
  EXPECT_THAT(refusal_of(command(question)), HasSubstr("may give 'cost' different values"));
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
  const std::vector<std::pair<Json, const char*>> questions{
      {eventually("cuont"), "did you mean 'count'?"},
      {eventually("count"), "expected a bool"},
      {eventually(op("≥", eventually(true), 0.5)), "a property inside a path formula"}};
  for (const auto& [question, complaint] : questions)
    EXPECT_THAT(refusal_of(command(question)), HasSubstr(complaint));
}

}  // namespace
}  // namespace assay::test
