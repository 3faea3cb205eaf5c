#include <cmath>

#include "tests/support/program.h"

namespace assay::test {
namespace {

class Examples : public Program {
 protected:
  Json check(const std::string& arguments) const {
    return results_of("assay check --seed 1 --runs 4000 --confidence 0.9999 " + arguments);
  }
  void expect_always(const std::string& arguments) const {
    for (const Json& result : check(arguments)) EXPECT_EQ(result["successes"], 4000) << result["property"];
  }
};

TEST_F(Examples, TheEngineHasThreeAttemptsOf200SparksEach) {
  const Json results = check("engine.req --name operates --horizon 50s,100s");
  expect_within(results[0], 1 - std::pow(0.99, 200));
  expect_within(results[1], 1 - std::pow(0.99, 600));
}

TEST_F(Examples, EachErrorPlantedInTheEngineIsFound) {
  const Finished guarded = shell("assay check engine.req --horizon 20s --runs 99 --const TIGHT_GUARD=true");
  EXPECT_EQ(guarded.status, 1);
  EXPECT_THAT(guarded.err, AllOf(HasSubstr("guard"), HasSubstr("GroundStart"), HasSubstr("(12 s)")));

  EXPECT_EQ(check("engine.req --name operates --horizon 100s --const NO_INIT=true")[0]["successes"], 0);

  const std::string simulate = "assay simulate engine.req --seed 1 --show N2 ";
  shell(simulate + "--horizon 60s --csv > reference.csv");
  const std::string compare = simulate + "--against reference.csv --tolerance 1%";
  EXPECT_EQ(shell(compare).status, 0);
  EXPECT_THAT(shell(compare + " --const FLOAT_CLOCK=true").err, HasSubstr("divergence: 'N2'"));
}

TEST_F(Examples, TheSpacecraftsWheelsConserveMomentumAndItsQuaternionStaysAUnit) {
  expect_always(
      "attitude.req --const TUMBLE=0.004 --name stable "
      "--property 'G abs(squares(momentum()) - last(squares(momentum()))) < 1e-12' "
      "--property 'G abs(squares(tilt) + scalar * scalar - 1) < 1e-9' --horizon 150s");
}

TEST_F(Examples, TheFirstReelIsLateIfThreadingFailsTwice) {
  const Json results =
      check("wire.req --horizon 30s --name first_reel --property 'F<=6 s active(plc.Error)'");
  expect_within(results[0], 1 - 0.05 * 0.05);
  expect_within(results[1], 0.05);
}

TEST_F(Examples, TheDoorMeetsItsRequirementsUnlessTheRaceIsPlanted) {
  expect_always("door.req --horizon 60s");
  EXPECT_LT(check("door.req --horizon 60s --name reverses --const RACE=true")[0]["upper"], 0.99);
  expect_within(check("door.req --property 'F<=4 s active(light.Bright)'")[0], 0.1);
}

TEST_F(Examples, TheTankLosesTheMeanDemand) {
  expect_within(check("tank.req --property 'R=? [ final<=3 s level ]'")[0], 1 - 3 * 0.03);
}

}  // namespace
}  // namespace assay::test
