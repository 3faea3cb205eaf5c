#include "tests/support/program.h"

namespace assay::test {
namespace {

class Tesl : public Program {
 protected:
  /// Without what differs from one start to the next.
  Json answer_of(const std::string& command, int status = 0) const {
    const Finished finished = shell(command + " --json");
    EXPECT_EQ(finished.status, status) << finished.err;
    Json answer = finished.json();
    answer.erase("timing");
    answer.erase("file");
    return answer;
  }

  Json instants_of(const std::string& file) const {
    const Json runs = answer_of("assay tesl " + file).at("runs");
    EXPECT_EQ(runs.size(), 1);
    return runs.at(0).at("instants");
  }

  const std::string counting = "assay tesl relay.tesl --count source,first,second,third --steps 5";
};

TEST_F(Tesl, TheLightAircraftRotatesAt55Over4Point5Seconds) {
  const Json instants = instants_of("takeoff.tesl");
  ASSERT_EQ(instants.size(), 3);
  EXPECT_EQ(instants[1]["ticks"], Json::array({"rotate", "airborne"}));
  EXPECT_EQ(instants[1]["tags"]["seconds"], "110/9");
  EXPECT_EQ(instants[2]["tags"]["seconds"], "290/9");
}

TEST_F(Tesl, ARejectedTakeOffCoversTheSumOfItsEulerSteps) {
  const Json instants = instants_of("accelerate-stop.tesl");
  // The speeds add up to 405 knots by 20 s and to 900 by 50 s, each for 2.5 s at 1852/3600 m/s.
  EXPECT_EQ(instants.at(8)["tags"]["metres"], "520.875");
  EXPECT_EQ(instants.at(20)["tags"]["metres"], "1157.5");
  EXPECT_EQ(instants.at(20)["tags"]["knots"], "0");
}

TEST_F(Tesl, TheMonitorBlamesOnlyWhatAFailedBrakeBreaks) {
  const std::string monitoring = "assay tesl autobrake.tesl --monitor ";
  EXPECT_EQ(answer_of(monitoring + "autobrake-go.csv")["verdict"], "conforms");
  EXPECT_EQ(answer_of(monitoring + "- < autobrake-no-go.csv")["verdict"], "conforms");
  const Json conflict = answer_of(monitoring + "autobrake-failure.csv", 1)["conflict"];
  EXPECT_EQ(conflict["instant"], 3);
  ASSERT_EQ(conflict["statements"].size(), 1);
  EXPECT_EQ(conflict["statements"][0]["location"], "autobrake.tesl:10:1");
}

TEST_F(Tesl, AnUnsatisfiableFileIsExplained) {
  scratch.write("no.tesl", "a implies b\nc implies e\nb excludes a\n@scenario 2 a\n@minstep 3\n@run\n");
  const Finished finished = shell("assay tesl --use no.tesl");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("instant 2"), HasSubstr("no.tesl:1:1"), HasSubstr("no.tesl:3:1"),
                                  Not(HasSubstr("no.tesl:2:1"))));
}

TEST_F(Tesl, CountsOutgrowAWord) {
  scratch.write("pair.tesl", "a implies b\n");
  EXPECT_EQ(answer_of("assay tesl pair.tesl --count a,b --steps 50")["counts"][49]["prefix_patterns"],
            "717897987691852588770249");  // 3^50
}

TEST_F(Tesl, ThreadsRanksAndASpentBudgetChangeNothing) {
  const Json expected = answer_of(counting + " --threads 1");
  EXPECT_EQ(answer_of("ranks 3 " + counting), expected);
  EXPECT_EQ(answer_of(counting + " --memory 200K --out relay.h5", 3)["status"], "interrupted");
  EXPECT_EQ(answer_of("assay resume relay.h5 --memory 1G"), expected);
  EXPECT_EQ(answer_of("assay status relay.h5")["counts"], expected["counts"]);
}

TEST_F(Tesl, AnEndlessRunStopsWithWhatItHas) {
  scratch.write("endless.tesl", "int-clock c periodic 1\n@policy asap\n@run\n");
  const Finished finished = shell("assay tesl endless.tesl --time-limit 0.3s");
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.out, HasSubstr("Not finished: 1 run of"));
}

TEST_F(Tesl, CtlKnowsWhatCanHappenAndWhatMust) {
  scratch.write("ctl.tesl", "a implies b\n@ctl AG (a => b)\n@ctl AG (!a)\n@ctl EF a\n@ctl AF a\n");
  std::vector<std::string> verdicts;
  const Json formulas = answer_of("assay tesl ctl.tesl", 1)["ctl"];
  for (const Json& formula : formulas) verdicts.push_back(formula["verdict"]);
  EXPECT_THAT(verdicts, testing::ElementsAre("holds", "violated", "holds", "violated"));
}

TEST_F(Tesl, ADeadEndIsNoRunForCtl) {
  scratch.write("dead.tesl",
                "trel x = [1.0 2.0] -> 3.0\ntrel x = [1.0 2.0] -> 4.0\na implies b\n@ctl EF a\n");
  EXPECT_EQ(answer_of("assay tesl dead.tesl", 1)["ctl"][0]["verdict"], "violated");
}

TEST_F(Tesl, SelectKeepsTheRunOfThatNumber) {
  const std::string stepped = "a sporadic 1.0\na time delayed by 1.0 on a implies b\n@step\n@step\n";
  scratch.write("all.tesl", stepped);
  const Json runs = answer_of("assay tesl all.tesl")["runs"];
  ASSERT_GT(runs.size(), 3);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    scratch.write("one.tesl", stepped + "@select #" + std::to_string(i + 1) + "\n");
    EXPECT_EQ(instants_of("one.tesl"), runs[i]["instants"]) << i;
  }
}

TEST_F(Tesl, UndecidedEquationsMakeACountAnUpperBound) {
  scratch.write("sine.tesl", "trel y = sin(x)\ntrel y = 5.0\na implies b\n");
  EXPECT_EQ(answer_of("assay tesl sine.tesl --count a --steps 1")["counts"][0]["is_exact"], false);
}

TEST_F(Tesl, AConstraintAfterAStepBeginsLaterForEveryUse) {
  scratch.write("late.tesl", "a implies b\n@step\nb implies not a\n@ctl EX a\n@ctl AX AX !a\n");
  EXPECT_EQ(answer_of("assay tesl late.tesl --count a,b --steps 3")["counts"][2]["prefix_patterns"], "12");
  for (const Json& formula : answer_of("assay tesl late.tesl").value("ctl", Json()))
    EXPECT_EQ(formula["verdict"], "holds");
  scratch.write("both.csv", "a,b\n1,1\n1,1\n");
  EXPECT_EQ(answer_of("assay tesl late.tesl --monitor both.csv", 1)["conflict"]["instant"], 2);
}

TEST_F(Tesl, AFunctionWithNoValueIsNotSatisfied) {
  scratch.write("root.tesl", "trel y = sqrt(-1.0)\ntrel y = 5.0\n@step\n");
  EXPECT_EQ(answer_of("assay tesl root.tesl", 1)["verdict"], "unsatisfiable");
}

TEST_F(Tesl, ARepeatedTimeOfADumpIsOneInstant) {
  scratch.write("pair.tesl", "a implies b\n");
  scratch.write("pair.vcd",
                "$var wire 1 ! a $end $var wire 1 % b $end $enddefinitions $end\n#0 0! 0% #5 1! #5 1%\n");
  EXPECT_EQ(answer_of("assay tesl pair.tesl --monitor pair.vcd")["steps"], 2);
}

TEST_F(Tesl, PipedStatementsWriteTheirFilesInTheChosenFolder) {
  scratch.write("typed",
                "int-clock c sporadic 4\n  7\nc\n  implies e\n@policy asap\n@run\n@output csv select c\n");
  EXPECT_EQ(shell("mkdir to && assay tesl --output-dir to < typed && cat to/output.csv").out, "c\n4\n7\n");
}

TEST_F(Tesl, ARunIsPrintedAsItComesAndWrittenInEachFormat) {
  const Finished finished = shell(R"(printf '@output %s\n' vcd tex svg | cat takeoff.tesl - > drawn.tesl
      assay tesl drawn.tesl --runtime-print)");
  EXPECT_THAT(finished.out, HasSubstr("[1] release\n[2] rotate airborne\n[3] flaps-up\n"));
  EXPECT_EQ(answer_of("assay tesl takeoff.tesl --monitor output.vcd")["steps"], 3);
  EXPECT_THAT(shell("cat output.tex").out, AllOf(HasSubstr("\\begin{tikzpicture}"), HasSubstr("{flaps-up}")));
  EXPECT_THAT(shell("cat output.svg").out, AllOf(HasSubstr(">flaps-up<"), HasSubstr(">400<")));
}

TEST_F(Tesl, NestingPastTheLimitIsRefused) {
  scratch.write("deep.tesl", "trel x = " + std::string(300, '(') + "y" + std::string(300, ')') + "\n");
  EXPECT_THAT(refusal_of("assay tesl deep.tesl"), HasSubstr("nested deeper than the limit of 200"));
}

TEST_F(Tesl, MistakesAreLocated) {
  scratch.write("bad.tesl", "a implies b\nint-clock c sporadic 1.5\n");
  EXPECT_THAT(refusal_of("assay tesl bad.tesl"), AllOf(HasSubstr("bad.tesl:2:"), HasSubstr("^")));
  scratch.write("out.tesl", "a implies b\n@step\n@output csv select a in ../x\n");
  EXPECT_THAT(refusal_of("assay tesl out.tesl"), HasSubstr("out.tesl:3:"));
}

TEST_F(Tesl, ItIsAJobOfACampaignFile) {
  scratch.write(
      "both.toml",
      "[[job]]\nspec = 'takeoff.tesl'\n[[job]]\nspec = 'relay.tesl'\ncount = 'source'\nsteps = 3\n");
  const Json jobs = answer_of("assay run both.toml")["jobs"];
  EXPECT_EQ(jobs[0]["verdict"], "satisfiable");
  EXPECT_EQ(jobs[1]["counts"][2]["prefix_patterns"], "8");
}

}  // namespace
}  // namespace assay::test
