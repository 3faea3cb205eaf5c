#include <algorithm>
#include <regex>

#include "tests/support/program.h"
#include "tests/support/random_requirements.h"

namespace assay::test {
namespace {

class Testing : public Program {
 protected:
  Json json_of(const std::string& command, int status = 0) const {
    const Finished finished = shell(command + " --json");
    EXPECT_EQ(finished.status, status) << command << '\n' << finished.err;
    return finished.json();
  }

  void prepare(const std::string& script) const {
    const Finished finished = shell("set -e; " + script);
    ASSERT_EQ(finished.status, 0) << script << '\n' << finished.out << finished.err;
  }
};

const std::string strict_cc =
    "cc -std=c99 -pedantic -Wall -Wextra -Werror -Wno-tautological-compare -fsanitize=undefined "
    "-fno-sanitize-recover ";

TEST_F(Testing, ASuiteInAnyFormHasTheCoverageThatItClaims) {
  for (const std::string options : {"", "--sequences", "--sequences --component crush"}) {
    const Json claimed = json_of("assay testgen door.req --out suite.h5 --force --csv suite.csv " + options);
    scratch.write("suite.json", claimed.dump());
    for (const std::string form : {"json", "csv", "h5"})
      EXPECT_EQ(json_of("assay test door.req suite." + form)["coverage"], claimed["coverage"])
          << options << form;
    // All but the transition that RACE switches off.
    EXPECT_EQ(claimed["coverage"]["transitions"]["missing"].size(), options.ends_with("crush") ? 0 : 1);
    EXPECT_EQ(claimed["coverage"]["modes"]["missing"].size(), 0);
  }
}

TEST_F(Testing, TheSuiteIsTheSameOnAnyWorkers) {
  const Json alone = json_of("assay testgen engine.req --threads 1")["decisions"];
  EXPECT_EQ(json_of("ranks 3 assay testgen engine.req --out engine.h5")["decisions"], alone);
  EXPECT_EQ(json_of("assay resume engine.h5")["decisions"], alone);
}

TEST_F(Testing, SuitesOfTheFirstFormatStillRun) {
  std::filesystem::copy(source_path("tests/cli/samples"), scratch.path());
  for (const std::string suite : {"format-1-suite.json", "format-1-suite.csv", "format-1-testgen.h5"})
    EXPECT_GE(json_of("assay test latch.req " + suite)["passed"], 2);
  scratch.write("later.json", R"({"suite_format": 2, "decisions": []})");
  EXPECT_THAT(refusal_of("assay test latch.req later.json"), HasSubstr("format 2"));
}

TEST_F(Testing, ASpaceThatDoesNotBreakPartsValues) {
  scratch.write("add.req",
                "input u : int in [0, 9]; input v : int in [0, 9]; var sum : int; mode M { every tick { sum "
                "+= u + v; } }");
  scratch.write("typed.csv", "test,kind,inputs,expected\na,sequence,,sum=0\na,sequence,u=2\u00A0v=3,sum=5\n");
  EXPECT_EQ(json_of("assay test add.req typed.csv")["passed"], 1);
}

TEST_F(Testing, AChangeFailsTestsAndJUnitSaysSo) {
  scratch.write("add.req", "input u : int in [0, 9]; var sum : int; mode M { every tick { sum += u; } }");
  scratch.write("typed.csv",
                "\xEF\xBB\xBFMy "
                "tests\r\n\r\nTest;Kind;Inputs;Expected\r\na<\"b;Sequence;;sum=0\r\na<\"b;Sequence;u=2;sum="
                "2\r\na<\"b;Sequence;;sum=4\r\n");
  prepare(R"(sed -i 's/^a<"b/"a<""b"/' typed.csv; assay test add.req typed.csv; sed -i 's/+=/=/' add.req)");
  const Json failed = json_of("assay test add.req typed.csv --junit report.xml", 1)["tests"][0];
  EXPECT_EQ(failed["step"], 2);
  EXPECT_EQ(failed["message"], "'sum' is 2 in the model, but 4 is expected");
  EXPECT_EQ(
      shell(
          R"py(python3 -c "import xml.etree.ElementTree as x; print(x.parse('report.xml').find('.//failure/..').get('name'))")py")
          .out,
      "a<\"b\n");
}

TEST_F(Testing, BadSuitesAreRefusedWithThePlace) {
  scratch.write("torn.json", "{\n \"decisions\": [,\n");
  EXPECT_THAT(refusal_of("assay test door.req torn.json"),
              HasSubstr("torn.json:2:16: error: this is not JSON"));
  scratch.write("odd.json", R"({"sequences": [{"name": "first", "steps": [{"inputs": [1]}]}]})");
  EXPECT_THAT(refusal_of("assay test door.req odd.json"), HasSubstr("first"));
  scratch.write("odd.csv", "test,kind,inputs,expected\na,sequence,key = 1,\n");
  EXPECT_THAT(refusal_of("assay test door.req odd.csv"), HasSubstr("odd.csv:2:12"));
  EXPECT_THAT(refusal_of("assay testgen queue.prism"), HasSubstr("not a .req"));
}

TEST_F(Testing, ASequenceMeetsItsGoalUnderItsAssumption) {
  scratch.write("safe.req",
                "input dial : int in [0, 99999]; var sum : int; mode M { every tick { sum += dial; } }");
  const Json steps =
      json_of("assay testgen safe.req --goal 'sum == 123456' --assume 'dial % 1000 == 152 && dial < 50000'")
          ["sequences"]
              .at(0)["steps"];
  int sum = 0;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const int dial = steps[i]["inputs"]["dial"];
    EXPECT_TRUE(dial % 1000 == 152 && dial < 50000) << dial;
    sum += dial;
  }
  EXPECT_EQ(sum, 123456);
  EXPECT_EQ(json_of("assay testgen safe.req --goal 'sum < 0' --effort 0.01", 1)["unreached"].size(), 1);
  EXPECT_THAT(refusal_of("assay testgen safe.req --goal 'G F sum > 0'"), HasSubstr("a goal is a condition"));
}

TEST_F(Testing, TheClosestRunHasTheLeastMargin) {
  // y tends to 2 at most.
  scratch.write("lag.req",
                "input u : double in [0, 1]; var y : double; mode M { every tick { y = y / 2 + u; } } "
                "requirement low: always y < 2.25;");
  EXPECT_NEAR(
      json_of("assay testgen lag.req --closest low --effort 0.05")["closest"].at(0)["margin"].get<double>(),
      0.25, 1e-6);
  EXPECT_EQ(json_of("assay testgen lag.req --closest 'always y < 1.99'", 1)["closest"].at(0)["violated"],
            true);
}

TEST_F(Testing, AComponentsSequencesDriveItsNeighbour) {
  const Json lifter = json_of("assay testgen door.req --sequences --component lifter")["sequences"];
  prepare("assay testgen door.req --sequences --component lifter --out lifter.json");
  const Json driven =
      json_of("assay testgen door.req --component crush --driven-by lifter.json --effort 0.1")["sequences"];
  ASSERT_FALSE(driven.empty());
  for (const Json& sequence : driven) {
    EXPECT_TRUE(std::ranges::any_of(lifter, [&](const Json& driver) {
      Json sent = Json::object();
      for (std::size_t i = 1; i < sequence["steps"].size(); ++i) {
        if (i >= driver["steps"].size()) return false;
        sent.update(driver["steps"][i - 1]["expected"]);
        if (sequence["steps"][i]["inputs"].value("motor", Json()) !=
            (sent["present(motor)"] ? sent["motor"] : Json()))
          return false;
      }
      return true;
    })) << sequence;
  }
}

TEST_F(Testing, AScenarioIsAGoalAndAHarness) {
  const Json steps = json_of("assay testgen door.req --goal reversal")["sequences"].at(0)["steps"];
  EXPECT_EQ(steps.back()["expected"]["lifter.mode"], "Reversing");
  prepare("cc lifter.c -o lifter");
  EXPECT_EQ(
      json_of("assay test door.req --scenario reversal --component lifter --against ./lifter")["passed"], 1);
  prepare("sed -i 's/to Reversing when present(jam)/to Reversing when false/' door.req");
  EXPECT_THAT(json_of("assay test door.req --scenario reversal", 1)["tests"][0]["message"].get<std::string>(),
              HasSubstr("motor(Down)"));
}

TEST_F(Testing, TheBugPlantedInTheLifterIsFound) {
  prepare("assay testgen door.req --sequences --component Lifter --out lifter.json;" + strict_cc +
          "lifter.c -o good;" + strict_cc + "-DRACE lifter.c -o bad");
  EXPECT_EQ(json_of("assay test door.req lifter.json --against ./good")["failed"], 0);
  EXPECT_THAT(shell("assay test door.req lifter.json --against ./bad").out,
              HasSubstr("'motor' is Up in the implementation, but Down in the model"));
}

TEST_F(Testing, AnImplementationThatMisbehavesFailsItsTests) {
  prepare("assay testgen door.req --sequences --component lock --out lock.json");
  const std::map<std::string, std::string> complaints{{"exec sleep 99", "has not answered"},
                                                      {"exit 3", "status 3"},
                                                      {"kill -SEGV $$", "signal 11"},
                                                      {"exec yes 1", "sets no variable"},
                                                      {"exec yes ''", "sends nothing"}};
  for (const auto& [command, complaint] : complaints) {
    scratch.write("it.sh", command);
    const Json report = json_of("assay test door.req lock.json --timeout 200ms --against 'exec sh it.sh'", 1);
    EXPECT_EQ(report["passed"], 0);
    EXPECT_THAT(report["tests"][0]["message"].get<std::string>(), HasSubstr(complaint));
  }
  EXPECT_EQ(json_of("assay test door.req lock.json --against 'yes skip'", 1)["coverage"]["modes"]["covered"],
            0);
}

TEST_F(Testing, WhatAnImplementationLeavesOutIsTold) {
  scratch.write("two.req", "var a : int = 1; var b : int;");
  scratch.write("start.csv", "test,kind,inputs,expected\nstart,sequence,,a=1");
  EXPECT_EQ(json_of("assay test two.req start.csv --against 'yes a=1'")["uncompared"], Json::array({"b"}));
  scratch.write("none.csv", "test,kind,inputs,expected\n");
  EXPECT_THAT(refusal_of("assay test two.req none.csv"), HasSubstr("no tests"));
}

TEST_F(Testing, EachCallOfAModuleDrawsForItself) {
  scratch.write("dice.req",
                "var a : int; var b : int; module roll() { b = a; a = uniform_int(0, 1); } mode M { every "
                "tick { call roll; call roll; } } scenario apart { condition a != b within 99 s; }");
  EXPECT_EQ(json_of("assay test dice.req --scenario apart")["passed"], 1);
}

TEST_F(Testing, GeneratedCodeAssignsAWholeArrayAtOnce) {
  scratch.write("flip.req", "var a : int[2]; mode M { every tick { a = a[0] == 0 ? [1, 1] : [0, 0]; } }");
  prepare("assay codegen flip.req --out c;" + strict_cc + "c/*.c -lm -o flip");
  EXPECT_THAT(shell("printf 'reset\\nstep\\n' | ./flip | tail -1").out, HasSubstr("a[0]=1 a[1]=1"));
}

TEST_F(Testing, TheWalkFromWordEndsInAnImplementationThatPasses) {
  prepare(
      "assay import --template tank.docx; assay testgen tank.docx --out mcdc.json; assay testgen tank.docx "
      "--sequences --out runs.csv;"
      "assay codegen tank.docx --out generated;" +
      strict_cc + "generated/*.c -lm -o tank");
  const Json report = json_of("assay test tank.docx runs.csv --against ./tank");
  EXPECT_EQ(report["coverage"]["transitions"]["covered"], 4);
  EXPECT_EQ(json_of("assay test tank.docx mcdc.json --against ./tank")["skipped"], 0);
}

TEST_F(Testing, CodegenRefusesChanceAndOtherPeoplesFiles) {
  EXPECT_THAT(refusal_of("assay codegen engine.req"), HasSubstr("draws at random"));
  scratch.write("either.req", "input p : bool; initial mode A { to B when p; to A; } mode B { to A; }");
  EXPECT_THAT(refusal_of("assay codegen either.req"), HasSubstr("enabled at once"));
  EXPECT_THAT(refusal_of("assay codegen door.req --component lifter"),
              HasSubstr("'lifter.c' would be overwritten, but it is no C code"));
}

/// With inputs for its draws, and a priority for each transition.
std::string without_chance(std::string model) {
  for (const auto& [pattern, plain] : {std::pair(R"(= any)", ""),
                                       {R"(= uniform\(0, 1\))", "= 0.3"},
                                       {R"(bernoulli\([0-9.]+\))", "(die == 6 && coin)"},
                                       {R"((uniform|normal|exponential)\([^0][^;]*\);)", "noise;"},
                                       {R"(uniform_int\(-3, k\))", "die - 3"},
                                       {R"((priority 1|weight \S+) to)", "to"}})
    model = std::regex_replace(model, std::regex(pattern), plain);
  for (std::size_t place = model.find(" to "); place != std::string::npos;
       place = model.find(" to ", place + 20))
    model.insert(place, " priority " + std::to_string(place));
  return model;
}

TEST_F(Testing, GeneratedCodeAgreesWithTheInterpreterOnRandomModels) {
  for (std::uint32_t seed = 0; seed < 5; ++seed) {
    scratch.write("random.req", without_chance(random_requirements(seed)));
    SCOPED_TRACE(scratch.read("random.req"));
    prepare(
        "assay testgen random.req --sequences --effort 0.01 --depth 0 --out runs.json; assay codegen "
        "random.req --out c;" +
        strict_cc +
        "c/*.c -lm -o random; assay test random.req runs.json --against ./random --tolerance 1e-6");
  }
}

}  // namespace
}  // namespace assay::test
