#include <gmock/gmock.h>

#include "kernel/frontends/languages/languages.h"
#include "tests/support/checking.h"

/// The form that each kind of PRISM property takes, before any engine sees it.
namespace assay::test {
namespace {

using frontends::Approach;
using logic::FilterOperator;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string courier_body = R"(
  module courier
    at : [0..2];
    [ride] at=0 -> 0.3 : (at'=1) + 0.2 : (at'=2) + 0.5 : true;
  endmodule
  label "delivered" = at=1;
  rewards "rounds" [ride] true : 1; endrewards)";
const std::string courier = "dtmc" + courier_body;

std::string with_starts(int count) {
  return fmt::format("dtmc module m a : [1..{}]; s : [0..1]; [] s=0 -> (s'=1); endmodule init s=0 endinit",
                     count);
}

/// A parsed model, with all its properties but the compounds lowered at the first point of its sweep.
struct LoadedProperties {
  explicit LoadedProperties(const frontends::Input& input) : parsed(languages::load_model(input)) {
    std::vector<ir::Value> point;
    for (const frontends::SweepAxis& axis : parsed->axes()) point.push_back(axis.values.front());
    std::vector<frontends::QueryRequest> requests;
    for (std::size_t i = 0; i < parsed->properties().size(); ++i) {
      if (!parsed->properties()[i].is_compound) requests.push_back({i, point});
    }
    lowered = parsed->lower(point, requests);
  }
  LoadedProperties(const std::string& model, const std::string& properties,
                   Approach approach = Approach::Automatic)
      : LoadedProperties({.model = {"m.prism", model},
                          .property_file = Source{"m.props", properties},
                          .approach = approach}) {}

  const frontends::Property& first() const { return parsed->properties().front(); }
  const logic::Query& query() const { return std::get<logic::Query>(lowered.queries.front()); }
  std::string error(std::size_t query = 0) const {
    const auto* found = std::get_if<InputError>(&lowered.queries.at(query));
    return found != nullptr ? found->what() : "";
  }

  std::unique_ptr<frontends::ParsedModel> parsed;
  frontends::LoweredModel lowered;
};

TEST(PrismProperties, OnlyWhatCannotBeSampledNeedsTheSolver) {
  struct Case {
    const char* property;
    std::size_t rows;
    bool needs_solver, is_boolean;
  };
  const std::vector<Case> cases{{"P>=1 [ at=0 ]", 1, false, false},
                                {R"(filter(max, P=? [ F at=1 ], "init"))", 1, false, false},
                                {"1 - P=? [ F at=1 ]", 2, false, false},
                                {"P=? [ X at=1 || F at=1 ]", 3, false, false},
                                {R"(P=? [ F{"rounds"}<=2 at=1 ])", 1, false, false},
                                {"T<=2 [ F at>0 ]", 1, false, false},
                                {"R=? [ LRA ]", 1, false, false},
                                {"R=? [ C ]", 1, true, false},
                                {"R<3 [ at=0 U at>0 ]", 1, true, true},
                                {"1 - P=? [ F P>0.9 [ F at=1 ] ]", 1, true, false},
                                {"filter(count, P>0 [ F at=1 ])", 1, true, false},
                                {"filter(first, P>0 [ F at=1 ], at>0)", 1, true, true},
                                {"P=? [ F at=1 {at>0}{min} ]", 1, true, false},
                                {R"("delivered")", 1, true, true},
                                {"pow(2, 2) - 1", 1, true, false}};
  for (const auto& [property, rows, needs_solver, is_boolean] : cases) {
    SCOPED_TRACE(property);
    const LoadedProperties loaded(courier, property);
    ASSERT_EQ(loaded.error(), "");
    EXPECT_EQ(loaded.parsed->properties().size(), rows);
    EXPECT_EQ(loaded.first().needs_solver, needs_solver);
    EXPECT_EQ(logic::needs_solver(loaded.query()), needs_solver);
    EXPECT_EQ(loaded.first().is_boolean, is_boolean);
  }
}

TEST(PrismProperties, AThresholdInsideAQueryAsksForTheWorstScheduler) {
  const LoadedProperties loaded("mdp" + courier_body,
                                "Pmax=? [ P>0.1 [ X at=1 ] U P<0.5 [ F at=1 ] & Rmin=? [ C ] < 3 ]");
  EXPECT_EQ(loaded.first().optimum, Optimum::Maximum);
  std::vector<std::pair<Optimum, ir::Type>> found;
  for (const logic::Subquery& subquery : loaded.query().subqueries)
    found.emplace_back(subquery.optimum, loaded.lowered.model[subquery.variable].type);
  EXPECT_THAT(found, ElementsAre(std::pair(Optimum::Minimum, ir::Type::Bool),
                                 std::pair(Optimum::Maximum, ir::Type::Bool),
                                 std::pair(Optimum::Minimum, ir::Type::Real)));
}

TEST(PrismProperties, ALabelHidesAPropertyOfItsNameInsideAQuery) {
  EXPECT_FALSE(LoadedProperties(courier, R"("delivered": P=? [ F "delivered" ])").first().needs_solver);
  EXPECT_EQ(
      LoadedProperties(courier, R"(P=? [ F "sure" ]; "sure": P>=1 [ F at=1 ])").query().subqueries.size(), 1);
}

TEST(PrismProperties, AFilterOverManyInitialStatesIsOneQueryWithoutAnAxis) {
  const std::string mean = R"(filter(avg, P=? [ F s=1 ], "init"))";
  EXPECT_TRUE(LoadedProperties(with_starts(64), mean).first().is_compound);
  EXPECT_TRUE(LoadedProperties(with_starts(65), mean, Approach::Sample).first().is_compound);
  EXPECT_EQ(LoadedProperties(with_starts(65), mean + "; P=? [ X s=1 ]").parsed->axes().size(), 1);

  const LoadedProperties loaded(with_starts(150'000),
                                mean + "; 2 * " + mean + "; P=? [ F nothing ] + R=? [ C ]");
  EXPECT_EQ(loaded.first().filter, FilterOperator::Mean);
  EXPECT_THAT(loaded.parsed->axes(), testing::IsEmpty());
  EXPECT_EQ(loaded.lowered.initial_states.size(), 150'000);
  EXPECT_THAT(loaded.error(2), HasSubstr("unknown name 'nothing'"));
}

TEST(PrismProperties, EachRefusalNamesItsCauseAndSparesTheOthers) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {"multi(Pmax=? [ F at=1 ], P<=0.5 [ F at=2 ])", "multi-objective"},
      {"<<1>> Pmax=? [ F at=1 ]", "games"},
      {"<<a:b>>max=? (P[ F at=1 ] +\n P[ F at=2 ])", "games"},
      {R"(quantile(min c, Pmax>0.5 [ F{"rounds"}<=c at=1 ]))", "quantile"},
      {"Pmax=? [ X at=1 || F at=1 ]", "conditional probabilities"},
      {"Rmax=? [ F at=1 || F at=1 ]", "conditional rewards"},
      {"Pmax=? [ F at=1 || at=2 ]", "write a single '|'"},
      {"filter(argmax, Pmax=? [ F at=1 ])", "'argmax'"},
      {"Pmax=? [ F at=1 {true}{min}{max} ]", "'range'"},
      {"filter(forall, Pmax=? [ F at=1 ])", "truth values"},
      {"Rmax=? [ !(F at=1) ]", "co-safe"},
      {"Rmax=? [ F<=3 at=1 ]", "a bound on the F of a reward"},
      {R"(Pmax=? [ G F{"rounds"}<=2 at=1 ])", "several temporal operators"},
      {"Pmax=? [ F<=(Rmax=? [ C ]) at=1 ]", "where a constant is needed"},
      {"P=? [ F at=1 ]", "uniform"},
      {"Pmax=? [ F P=? [ F at=1 ] > 0 ]", "how its choices are made"},
      {"Pmax=? [ F at=1", "never closed"},
      {"Q>0.5 [ F at=1 ]", "expected an operator"},
      {"Pmax=? [ F at # 1 ]", "unexpected character '#'"},
      {"at \xE2\x89\xA5 1", "unexpected byte"}};
  for (const auto& [property, complaint] : cases) {
    for (const char* separator : {"\n", ";"}) {
      SCOPED_TRACE(property + separator);
      const LoadedProperties loaded(
          "mdp" + courier_body,
          fmt::format(R"(Pmin=? [ F at=1 ]{0}{1}{0}"last": Pmax=? [ F at=1 ])", separator, property));
      ASSERT_EQ(loaded.lowered.queries.size(), 3);
      EXPECT_EQ(loaded.error(0) + loaded.error(2), "");
      EXPECT_THAT(loaded.error(1), HasSubstr(complaint));
    }
  }
}

void expect_sampled_value(const smc::CheckRequest& request, double truth) {
  const smc::QueryState state = check(request);
  ASSERT_EQ(state.error, "");
  EXPECT_NEAR(state.estimate().value, truth, 0.03 * std::max(truth, 0.5));
}

TEST(PrismProperties, RewardBoundsAndStormsOperatorsCanBeSampled) {
  const std::vector<std::pair<const char*, double>> cases{
      {R"(P=? [ F{"rounds"}<=2 at=1 ])", 0.3 + 0.15},     {R"(P=? [ F{"rounds"}<2 at=1 ])", 0.3},
      {R"(P=? [ F{"rounds"}[2,3] at=1 ])", 0.15 + 0.075}, {R"(P=? [ F{1}>1,<=2 at=1 ])", 0.15},
      {R"(P=? [ G{"rounds"}<=2 at=0 ])", 0.25},           {"T=? [ F at>0 ]", 2}};
  for (const auto& [property, truth] : cases) {
    SCOPED_TRACE(property);
    expect_sampled_value(request_for(courier, property), truth);
  }
}

TEST(PrismProperties, AnImmediateCommandOfAMarkovAutomatonPreemptsTheRates) {
  smc::CheckRequest request = request_for(
      "ma module m s : [0..3]; [a] s=0 -> 0.4 : (s'=2) + 0.6 : (s'=1); [b] s=0 -> (s'=1); "
      "<> s=0 -> 100 : (s'=3); <> s=1 -> 2 : (s'=2); endmodule",
      "T=? [ F s=2 ]");
  request.input.has_uniform_scheduler = true;
  expect_sampled_value(request, (0.6 + 1) / 2 * 0.5);
  EXPECT_THAT(
      error_of(request_for("mdp module m s : bool; <> true -> 1 : true; endmodule", "Pmax=? [ F s ]")),
      HasSubstr("needs a ctmc or an ma"));
}

/// Returns the probabilities of the only command where x has this value.
std::vector<double> probabilities_at(const std::string& branches, double x) {
  const LoadedProperties loaded("dtmc module m x : [0..1000000]; [] true -> " + branches + "; endmodule", "");
  const ir::Model& model = loaded.lowered.model;
  std::vector<double> probabilities;
  for (const ir::Branch& branch : std::get<ir::Command>(model.commands().moves.front()).branches)
    probabilities.push_back(evaluate(model.expressions, branch.weight, ir::State{x}));
  return probabilities;
}

TEST(PrismProbabilities, OnlyASumThatIsSlightlyOffIsDividedBy) {
  const auto near = [](double value) { return testing::DoubleNear(value, 1e-15); };
  EXPECT_THAT(probabilities_at("0.333333 : true + 0.666666 : true", 0),
              ElementsAre(near(1.0 / 3), near(2.0 / 3)));
  EXPECT_THAT(probabilities_at("0.07 : true + 0.82 : true + 0.11 : true", 0), ElementsAre(0.07, 0.82, 0.11));
  EXPECT_THAT(probabilities_at("0.3333 : true + 0.6666 : true", 0), ElementsAre(0.3333, 0.6666));

  const std::string table =
      "(x=777777 ? 0.333333 : 0.1) : true + (x=777777 ? 0.666666 : x=5 ? 0.5 : 0.9) : true";
  EXPECT_THAT(probabilities_at(table, 777777), ElementsAre(near(1.0 / 3), near(2.0 / 3)));
  EXPECT_THAT(probabilities_at(table, 0), ElementsAre(0.1, 0.9));
  EXPECT_THAT(probabilities_at(table, 5), ElementsAre(0.1, 0.5));
}

}  // namespace
}  // namespace assay::test
