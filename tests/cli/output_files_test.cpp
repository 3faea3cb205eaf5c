#include <fmt/format.h>

#include "tests/support/program.h"

namespace assay::test {
namespace {

class OutputFiles : public Program {
 protected:
  OutputFiles() {
    scratch.write("count.req",
                  "tick 1 s; input u : bool; var x : int in [0, 3];\n"
                  "initial mode M { every tick { if (u && x < 3) x += 1; } }\n"
                  "property p = G x < 2; property q = G x < 3;");
    scratch.write("count.prism", "dtmc module m x : [0..2]; [] x < 2 -> (x' = x + 1); endmodule");
    scratch.write("count.toml", "[claim.low]\nby = 'check'\nmodel = 'count.req'\nassert = ['p']\n");
    scratch.write("data.csv", "Name,Type\nn,int\n");
    scratch.write("sbatch", "#!/bin/sh\necho 7\n");
    shell(
        "chmod +x sbatch; assay check count.req --horizon 3 --out r.h5; assay testgen count.req --out "
        "tests.json");
  }

  Finished assay(const std::string& arguments) const { return shell("PATH=.:$PATH assay " + arguments); }

  struct Writer {
    std::string command, file;
    bool keeps_edits = false;
  };
  const std::vector<Writer> writers{{"verify count.req --name p --csv out", "out"},
                                    {"verify count.prism --csv out", "out"},
                                    {"verify count.req --name p --vcd out", "out", true},
                                    {"argue count.toml --dot out", "out", true},
                                    {"testgen count.req --out out.json", "out.json", true},
                                    {"testgen count.req --csv out", "out", true},
                                    {"test count.req tests.json --junit out", "out"},
                                    {"report r.h5", "r.html"},
                                    {"report r.h5 --csv out", "out"},
                                    {"lint count.req --html", "count.html"},
                                    {"diagram count.req --out out", "out", true},
                                    {"diagram count.req --out out.svg", "out.svg", true},
                                    {"codegen count.req", "count_driver.c", true},
                                    {"import data.csv --out out", "out", true},
                                    {"import --template", "template.docx", true},
                                    {"submit --time 10 -- resume r.h5", "r.h5.sbatch", true}};
};

TEST_F(OutputFiles, NoCommandReplacesAnImportedFile) {
  const std::string part = "const LIMIT : int = 3;\n";
  scratch.write("part.req", part);
  scratch.write("top.req", "import \"part.req\"; var n : int = LIMIT; initial mode M {}");
  for (const char* command : {"lint top.req --html", "diagram top.req --out", "verify top.req --csv"}) {
    EXPECT_EQ(assay(std::string(command) + " part.req --force").status, 2) << command;
    EXPECT_EQ(scratch.read("part.req"), part) << command;
  }
}

TEST_F(OutputFiles, EachCommandReplacesItsOwnOutputAndWithoutForceNothingElse) {
  for (const auto& [command, file, keeps_edits] : writers) {
    SCOPED_TRACE(command);
    const std::string mine = "step,u\n1,true\n";
    scratch.write(file, mine);
    const Finished refused = assay(command);
    EXPECT_EQ(refused.status, 2);
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(refused.err, AllOf(HasSubstr(file), HasSubstr("--force")));
    EXPECT_EQ(scratch.read(file), mine);

    EXPECT_LE(assay(command + " --force").status, 1);
    EXPECT_NE(scratch.read(file), mine);
    const Finished again = assay(command);
    EXPECT_LE(again.status, 1) << again.err;
    EXPECT_THAT(again.err, Not(HasSubstr("overwritten")));
    if (!keeps_edits) continue;
    const std::string edited = scratch.read(file).insert(40, " ");
    scratch.write(file, edited);
    EXPECT_EQ(assay(command).status, 2);
    EXPECT_EQ(scratch.read(file), edited);
  }
}

TEST_F(OutputFiles, OneCommandsOutputIsNotAnothers) {
  assay(
      "report r.h5 --html page.html --csv rows.csv; assay lint count.req --html; assay testgen count.req "
      "--csv suite.csv; assay simulate count.req --horizon 3 --vcd > bench.vcd");
  for (const char* command : {"lint count.req --html page.html", "report r.h5 --html count.html",
                              "report r.h5 --csv suite.csv", "verify count.req --csv rows.csv",
                              "testgen count.req --csv rows.csv", "verify count.req --vcd bench.vcd"})
    EXPECT_THAT(assay(command).err, HasSubstr("would be overwritten")) << command;
  EXPECT_THAT(refusal_of("assay verify count.req --vcd r.h5"),
              AllOf(HasSubstr("results of a campaign"), Not(HasSubstr("--force"))));
  EXPECT_THAT(refusal_of("ln -s count.req link; assay verify count.req --force --csv link"),
              HasSubstr("is an input"));
}

TEST_F(OutputFiles, ANameThatWasNotTypedGivesWayToAUsersFile) {
  scratch.write("race-2.csv", "mine");
  EXPECT_THAT(assay("verify count.req --csv race.csv").err, HasSubstr("the run for q is in race-3.csv"));
  EXPECT_EQ(scratch.read("race-2.csv"), "mine");
  assay("verify count.req --csv race.csv");
  EXPECT_FALSE(scratch.has("race-4.csv"));

  scratch.write("drawn.tesl", "unit-clock a sporadic ()\n@step\n@output svg\n@output csv\n");
  for (const char* file : {"output.svg", "output.csv"}) scratch.write(file, "mine");
  for (int i = 0; i < 2; ++i)
    EXPECT_THAT(assay("tesl drawn.tesl").err,
                AllOf(HasSubstr("wrote output-2.svg"), HasSubstr("wrote output-2.csv")));
  EXPECT_EQ(scratch.read("output.svg") + scratch.read("output.csv"), "minemine");
}

TEST_F(OutputFiles, AResultOutlivesAFileThatCannotBeWritten) {
  // A folder is in the way of the draft, which no check before the work sees.
  const Finished failed =
      shell("mkdir run.csv.assay-draft; assay verify count.req --name p --csv run.csv --vcd run.vcd --json");
  EXPECT_EQ(failed.status, 4);
  EXPECT_EQ(failed.json()["results"][0]["verdict"], "violated");
  EXPECT_TRUE(scratch.has("run.vcd"));
  const std::size_t advice = failed.err.find("assay resume ");
  ASSERT_NE(advice, std::string::npos) << failed.err;
  shell("rmdir run.csv.assay-draft; " + failed.err.substr(advice));
  EXPECT_THAT(scratch.read("run.csv"), HasSubstr("#choices"));
}

TEST_F(OutputFiles, AJournalRestoresADamagedResultFile) {
  const std::string copy = fmt::format("cp {}.journal k.h5.journal; ",
                                       source_path("tests/storage/samples/format-1-killed.h5").string());
  const Json expected = shell(copy + "assay status k.h5 --json").json()["results"];
  for (const char* damage : {"head -c 5000 r.h5", "head -c 5000 /dev/zero", "true"}) {
    const Finished finished = shell(fmt::format("{}{} > k.h5; assay status k.h5 --json", copy, damage));
    EXPECT_EQ(finished.json()["results"], expected) << damage;
    EXPECT_THAT(finished.err, HasSubstr("read from its journal"));
  }
  scratch.write("k.h5", "torn");
  EXPECT_EQ(results_of("assay resume k.h5")[0]["runs"], 1'000'000);
  EXPECT_EQ(scratch.read("k.h5.damaged"), "torn");
  EXPECT_FALSE(scratch.has("k.h5.journal"));
}

TEST_F(OutputFiles, ForceDiscardsNoJournalThatCannotBeRead) {
  scratch.write("r.h5.journal", "Dear diary,");
  const std::string before = scratch.read("r.h5");
  EXPECT_THAT(refusal_of("assay check count.req --horizon 3 --out r.h5 --force"), Not(HasSubstr("--force")));
  EXPECT_EQ(scratch.read("r.h5") + scratch.read("r.h5.journal"), before + "Dear diary,");
}

TEST_F(OutputFiles, AResumedTestgenWritesItsSuiteWhereItWasFirstAskedFor) {
  const Finished stopped = shell("assay testgen count.req --out t.h5 --csv \"it's mine.csv\" --pause-at 1");
  ASSERT_EQ(stopped.status, 3);
  EXPECT_FALSE(scratch.has("it's mine.csv"));
  EXPECT_EQ(assay("resume t.h5").status, 0);
  EXPECT_EQ(scratch.read("it's mine.csv"), assay("testgen count.req --csv").out);
  assay("resume t.h5 --out again.json");
  EXPECT_EQ(scratch.read("again.json"), scratch.read("tests.json"));
}

TEST_F(OutputFiles, ATableOfTheSameShapeIsStillTheUsers) {
  const std::string measured = "step,x\n0,1\n1,2\n";
  scratch.write("lab.csv", measured);
  EXPECT_THAT(refusal_of("assay verify count.prism --csv lab.csv"), HasSubstr("would be overwritten"));
  EXPECT_EQ(scratch.read("lab.csv"), measured);

  const auto put_out = [&](const std::string& date) {
    scratch.write("dated.tesl", "int-clock c sporadic " + date + "\n@policy asap\n@run\n@output csv\n");
    EXPECT_EQ(shell("assay tesl dated.tesl").status, 0);
    return scratch.read("output.csv");
  };
  EXPECT_EQ(put_out("4"), "c\n4\n");
  EXPECT_EQ(put_out("5"), "c\n5\n");
  scratch.write("output.csv", "c\n6\n");
  EXPECT_EQ(put_out("7"), "c\n6\n");
}

}  // namespace
}  // namespace assay::test
