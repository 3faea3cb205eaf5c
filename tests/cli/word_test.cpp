#include <cmath>
#include <regex>

#include "kernel/frontends/word/docx_package.h"
#include "tests/support/program.h"
#include "tests/support/word_document.h"

namespace assay::test {
namespace {

/// The model of the template, said in another way.
constexpr const char* twin_of_template = R"(tick 100 ms;
input demand : int in [0, 3];
var level : int = 60;
initial mode Idle {
  every tick { level = max(level - demand, 0); }
  to Filling when level < 30;
}
mode Filling {
  every tick { level = sat(level - demand + 4, 4, 100); }
  priority 1 to Idle when level >= 80;
  priority 2 to Resting when after(20 ticks);
}
mode Resting {
  every tick { level = max(level - demand, 0); }
  to Filling when after(10 ticks);
}
property never_dry = G<=200 level > 0;
property refills = F<=20 active(Filling);
property needs_no_rest = !(F<=100 active(Resting));
)";

class WordModel : public Program {
 protected:
  WordModel() {
    scratch.write("modes.docx", lamp("heat = heat + STEP;"));
    scratch.write("Data.DOCX",
                  docx(table({"Name|Type|Initial value|Min|Max", "heat|int|0|0|3", "lit|bool|0||"})));
    scratch.write(
        "more.csv",
        "name,kind,type,value,distribution\nspark,input,bool,,bernoulli(0.1)\nSTEP,constant,int,0,\n");
    scratch.write("lamp.props", "property lights = F<=5 lit;");
  }

  static std::string lamp(const std::string& statement) {
    return docx(paragraphs("Mode Name: Run\nPeriod: 1 s\nif (spark == 1) lit = 1;\n" + statement));
  }

  const std::string files = "modes.docx Data.DOCX more.csv";
};

TEST_F(WordModel, TheTemplateGivesTheResultsOfItsTwin) {
  // Made by `assay import --template`, and then `soffice --headless --convert-to docx`.
  std::filesystem::copy(source_path("tests/cli/samples/saved-by-libreoffice.docx"), scratch.path());
  scratch.write("twin.req", twin_of_template);
  const Finished imported = shell("assay import --template && assay import template.docx --out template.req");
  EXPECT_THAT(imported.err,
              AllOf(testing::StartsWith("assay: wrote template.docx\n"), Not(HasSubstr("warning"))));
  const auto successes_of = [&](const std::string& model) {
    std::vector<int> counts;
    for (const Json& result : results_of("assay check --seed 1 --runs 2000 " + model))
      counts.push_back(result.at("successes"));
    return counts;
  };
  const auto run_of = [&](const std::string& model) {
    return shell("assay simulate --seed 1 --horizon 300 --csv --show mode,level " + model +
                 " | cut -d, -f1-4")
        .out;
  };
  const std::vector<int> expected = successes_of("twin.req");
  ASSERT_EQ(expected.size(), 3);
  ASSERT_THAT(run_of("twin.req"), HasSubstr("Resting"));
  for (const char* model : {"template.docx", "template.req", "saved-by-libreoffice.docx"}) {
    EXPECT_EQ(successes_of(model), expected) << model;
    EXPECT_EQ(run_of(model), run_of("twin.req")) << model;
  }
}

TEST_F(WordModel, EveryCommandTakesItsFilesInAnyOrder) {
  const std::string options = " --seed 1 --confidence 0.9999";
  const Json results = results_of("assay check " + files + " lamp.props" + options);
  expect_within(results.at(0), 1 - std::pow(0.9, 5));
  EXPECT_EQ(results_of("assay check more.csv modes.docx lamp.props Data.DOCX" + options), results);

  scratch.write("night.toml",
                "[[job]]\nmodel = ['modes.docx', 'Data.DOCX', 'more.csv']\nproperties = 'lamp.props'\n");
  scratch.write("cool.toml",
                "[claim.cool]\nby = 'check'\nmodel = ['modes.docx', 'Data.DOCX', 'more.csv']\nassert = ['G "
                "heat == 0']\n");
  scratch.write("mixed.req", "import \"more.csv\";\nproperty sparks = X spark;");
  for (const std::string& command : std::vector<std::string>{
           "verify " + files, "simulate --horizon 3 " + files, "explain " + files + " lamp.props",
           "run night.toml", "argue cool.toml", "check mixed.req"}) {
    const Finished finished = shell("assay " + command);
    EXPECT_EQ(finished.status, 0) << command << '\n' << finished.err;
    EXPECT_THAT(finished.err, Not(HasSubstr("warning"))) << command;
  }
}

TEST_F(WordModel, AFaultQuotesItsParagraphEvenOnceTheFilesAreGone) {
  const auto quotes = HasSubstr("modes.docx:4:1: fault: in mode Run: ");
  const std::string command = "assay check " + files + " --property 'G<=9 heat < 9' --const STEP=1 --runs 10";
  const Finished checked = shell(command);
  EXPECT_THAT(checked.err, AllOf(quotes, HasSubstr("  | heat = heat + STEP;\n")));
  std::smatch advice;
  ASSERT_TRUE(std::regex_search(checked.err, advice, std::regex("to see run \\d+: (.*)"))) << checked.err;
  EXPECT_THAT(advice.str(1), HasSubstr("assay simulate " + files));
  EXPECT_EQ(shell(advice[1]).status, 1);

  EXPECT_THAT(shell(command + " --out r.h5 2>/dev/null; rm " + files + "; assay resume r.h5 --runs 20").err,
              quotes);
}

TEST_F(WordModel, ACampaignIsTheSameWhateverTheNamesAndOrderOfItsFiles) {
  const std::string options = " lamp.props --out r.h5";
  const Json first = results_of("assay check " + files + options);
  EXPECT_EQ(
      results_of("mv modes.docx a.docx; mv more.csv b.csv; assay check b.csv a.docx Data.DOCX" + options),
      first);
}

TEST_F(WordModel, LaterErrorsAndMarksSpeakOfTheDocument) {
  scratch.write("modes.docx", lamp("spark = 0;"));
  EXPECT_EQ(refusal_of("assay verify " + files),
            "modes.docx:4:1: error: in mode Run: 'spark' is an input, so it cannot be set\n  | spark = 0;\n");
  scratch.write("modes.docx", lamp("heat = get(heat);"));
  const Finished finished = shell("assay simulate --horizon 2 " + files);
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err,
              HasSubstr("modes.docx:4:1: warning: in mode Run: the meaning of 'get' is not known"));
}

TEST_F(WordModel, RealsAreCutTowardsZero) {
  scratch.write("cut.docx", docx(table({"Name|Type|Value", "x|double|-2.5", "n|int|0"}) +
                                 paragraphs("Mode: Run\nPeriod: 1 s\nn = x; x += 2;")));
  EXPECT_THAT(shell("assay simulate cut.docx --horizon 3 --show n --csv").out,
              HasSubstr("1,1,-2\n2,2,0\n3,3,1\n"));
}

TEST_F(WordModel, NothingIsOverwrittenUnasked) {
  const std::string before = scratch.read("more.csv");
  EXPECT_THAT(refusal_of("assay check " + files + " lamp.props --force --out more.csv"),
              HasSubstr("is an input"));
  EXPECT_THAT(refusal_of("assay import " + files + " --force --out more.csv"), HasSubstr("is an input"));
  EXPECT_THAT(refusal_of("assay import Data.DOCX --out more.csv"), HasSubstr("--force"));
  EXPECT_THAT(refusal_of("assay import --template modes.docx"), HasSubstr("--force"));
  EXPECT_EQ(scratch.read("more.csv"), before);
  EXPECT_THAT(shell("assay import --template --out modes.docx --force && assay import modes.docx").out,
              HasSubstr("mode Idle"));
}

TEST_F(WordModel, BadFilesAreRefusedByName) {
  // Where the directory of a ZIP archive has the flags of its first file, and its size once inflated.
  const auto patched = [](std::string archive, std::size_t offset, const std::string& bytes) {
    return archive.replace(archive.rfind("PK\x01\x02") + offset, bytes.size(), bytes);
  };
  const std::string good = scratch.read("modes.docx");
  const std::string bomb = docx(std::string(word::max_part_bytes, ' '));
  struct Case {
    std::string name, bytes, why;
  };
  const std::vector<Case> cases{
      {"old.DOC", "\xD0\xCF\x11\xE0", "old format of Word"},
      {"locked.docx", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "is encrypted"},
      {"zipped.docx", patched(good, 8, "\x01"), "is encrypted"},
      {"empty.docx", "", "broken"},
      {"cut.docx", good.substr(0, good.size() / 2), "broken"},
      {"other.docx", word::make_zip_archive({{"a.txt", "a"}}), "no Word document"},
      {"torn.docx", docx("<w:p>"), "XML is damaged"},
      {"letter.docx", docx(paragraphs("Dear Sir,\nNote: nothing.")), "no keyword of the template"},
      {"curve.csv", "time,x\n0,1\n", "no data dictionary"},
      {"bomb.docx", bomb, "limit of 32 MiB"},
      {"liar.docx", patched(bomb, 24, std::string("\xFF\x00\x00\x00", 4)), "limit of 32 MiB"},
  };
  for (const auto& [name, bytes, why] : cases) {
    scratch.write(name, bytes);
    EXPECT_THAT(refusal_of("assay verify modes.docx " + name), AllOf(HasSubstr(name), HasSubstr(why)));
  }
  EXPECT_THAT(refusal_of("assay verify absent.docx"), HasSubstr("cannot read 'absent.docx'"));
  EXPECT_THAT(refusal_of("assay verify lamp.props modes.docx"), HasSubstr("cannot be added"));
}

}  // namespace
}  // namespace assay::test
