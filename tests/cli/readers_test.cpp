// No reader drops a part of its file in silence.
#include <fmt/format.h>

#include "tests/support/program.h"
#include "tests/support/word_document.h"

namespace assay::test {
namespace {

class Readers : public Program {
 protected:
  Readers() {
    scratch.write("follow.req",
                  "tick 1 s; input u : int in [-9, 9]; var y : int in [-9, 9] = 0;\n"
                  "initial mode Run { every tick { y = u; } }");
  }

  /// One step sets x to that, and the property is the mean of x after it.
  static Json model_setting(const Json& value) {
    Json model = Json::parse(R"({
      "jani-version": 1, "name": "m", "type": "dtmc", "actions": [{"name": "go"}],
      "constants": [{"name": "N", "value": 2, "type": {"kind": "bounded", "base": "int", "upper-bound": 5}}],
      "variables": [{"name": "x", "type": "real", "initial-value": 0},
                    {"name": "k", "type": {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 50},
                     "initial-value": 40}],
      "restrict-initial": {"exp": true},
      "automata": [{"name": "A", "locations": [{"name": "a"}], "initial-locations": ["a"],
                    "edges": [{"location": "a", "action": "go", "guard": {"exp": {"op": ">", "left": "N", "right": 0}},
                               "destinations": [{"location": "a", "probability": {"exp": 1}, "assignments": [{"ref": "x"}]}]}]}],
      "system": {"elements": [{"automaton": "A"}], "syncs": [{"synchronise": ["go"]}]},
      "properties": [
        {"name": "mean", "expression": {"op": "Emin", "exp": "x", "step-instant": 1}},
        {"name": "other", "expression": {"op": "filter", "fun": "values", "states": {"op": "initial"}, "values": {
          "op": "Pmin", "exp": {"op": "F", "exp": true, "step-bounds": {"upper": 1},
                                "reward-bounds": [{"exp": 1, "accumulate": ["steps"], "bounds": {"upper": 1}}]}}}}]})");
    model["automata"][0]["edges"][0]["destinations"][0]["assignments"][0]["value"] = value;
    return model;
  }

  std::string check_of(const Json& model) const {
    scratch.write("m.jani", model.dump(1));
    return "assay check m.jani --name mean --runs 10";
  }

  static void collect_objects(const Json& node, const Json::json_pointer& at,
                              std::vector<Json::json_pointer>& found) {
    if (node.is_object()) found.push_back(at);
    if (!node.is_structured()) return;
    for (const auto& item : node.items()) collect_objects(item.value(), at / item.key(), found);
  }
};

TEST_F(Readers, EveryObjectOfJaniRefusesAnUnknownKeyAndTakesARemark) {
  const Json model = model_setting({{"op", "floor"}, {"exp", {{"constant", "e"}}}});
  std::vector<Json::json_pointer> objects;
  collect_objects(model, Json::json_pointer(), objects);
  Json remarked = model;
  for (const Json::json_pointer& object : objects) {
    Json spoilt = model;
    spoilt[object]["surplus"] = 1;
    EXPECT_THAT(refusal_of(check_of(spoilt)), HasSubstr("unknown key 'surplus'")) << object.to_string();
    remarked[object]["comment"] = "why";
    remarked[object]["x-tool"] = {{"op", "Pmax"}, {"surplus", 1}};
  }
  EXPECT_EQ(results_of(check_of(remarked))[0]["estimate"], 2);

  Json slip = model;
  slip["automata"][0]["edges"][0]["gaurd"] = {{"exp", false}};
  EXPECT_THAT(refusal_of(check_of(slip)), AllOf(HasSubstr("m.jani:"), HasSubstr("did you mean 'guard'?")));
}

TEST_F(Readers, JaniHasEuclideanRemaindersAndRealPowers) {
  const auto apply = [](const char* op, const Json& left, const Json& right) {
    return Json{{"op", op}, {"left", left}, {"right", right}};
  };
  const Json minus_40 = apply("-", 0, "k");
  const std::vector<std::pair<Json, double>> cases{
      {apply("%", minus_40, 7), 2},   {apply("%", "k", -7), 5},
      {apply("%", -7, minus_40), 33}, {apply("pow", 2, "k"), 0x1p40},
      {apply("pow", 2, -2), 0.25},    {apply("%", apply("+", apply("pow", "k", 2), 1), 7), 5}};
  for (const auto& [value, expected] : cases)
    EXPECT_EQ(results_of(check_of(model_setting(value)))[0]["estimate"], expected) << value;
}

TEST_F(Readers, JaniTellsOfWhatHasNoEffect) {
  const auto said_of = [&](const char* pointer, const Json& value) {
    Json model = model_setting(1);
    model[Json::json_pointer(pointer)] = value;
    return shell(check_of(model)).err;
  };
  EXPECT_THAT(said_of("/name", "n"), Not(HasSubstr("never")));
  EXPECT_THAT(
      said_of("/system/syncs/0/synchronise/0", "og"),
      AllOf(HasSubstr("warning: the edges of 'A' with the action 'go' can never fire"), HasSubstr("'og'?")));
  EXPECT_THAT(said_of("/automata/1", {{"name", "B"}}), HasSubstr("warning: 'B' is not an element"));
  EXPECT_THAT(said_of("/automata/1", {{"name", "A"}}), HasSubstr("error: there is already an automaton 'A'"));
  EXPECT_THAT(said_of("/constants/0/value", 6), HasSubstr("error: 'N' is 6, outside its range"));
  EXPECT_THAT(said_of("/system", {{"elements", Json::array()}}), HasSubstr("there is no model"));
}

TEST_F(Readers, AReferenceInADumpHoldsBetweenItsChanges) {
  scratch.write("in.csv", "time,u\n0,5\n2,7\n");
  const auto against = [&](const std::string& changes, const char* options = "") {
    scratch.write(
        "y.vcd", "$timescale 1 s $end $var reg 4 ! y $end $enddefinitions $end #0 b0 ! #1 b101 ! " + changes);
    return shell(std::string("assay simulate follow.req --inputs in.csv --against y.vcd ") + options);
  };
  EXPECT_EQ(against("#2 b111 ! #6").status, 0);
  const Finished late = against("#3 b111 ! #6");
  EXPECT_EQ(late.status, 1);
  EXPECT_THAT(late.err, HasSubstr("'y' is 7 in tick 2 (2 s), but the reference has 5"));
  EXPECT_THAT(against("#2 b111 ! #6", "--horizon 4").err, HasSubstr("the reference goes on"));
  for (const char* fitting : {"#2 b11x ! #6", "#2 bx1 ! #6", "#2 b0x1z ! #6"})
    EXPECT_EQ(against(fitting).status, 0) << fitting;
  EXPECT_EQ(against("#2 bx0 ! #6").status, 1);
  EXPECT_THAT(against("#2 b10x ! #6").err,
              HasSubstr("is 7 in tick 2 (2 s), but the reference has 5 at the nearest"));
  EXPECT_EQ(against("#2 b1x00 ! #6", "--tolerance 1").status, 0);
  scratch.write("choices.vcd",
                "$timescale 1 s $end $var reg 4 ! y $end $var string 1 % #choices $end "
                "$enddefinitions $end #0 bx ! s0 % #2");
  EXPECT_THAT(refusal_of("assay simulate follow.req --against choices.vcd"), HasSubstr("no known value"));
}

TEST_F(Readers, TheMonitorTakesAnIntegerOfADumpAsSigned) {
  scratch.write("pair.tesl", "int-clock a\nint-clock b\ntag relation a = b\n");
  const auto status_with = [&](const char* kind) {
    scratch.write("t.vcd",
                  fmt::format("$var integer 4 ! a $end $var {} 8 % b [7:0] $end $enddefinitions $end\n"
                              "#0 b1111 ! b11111111 %\n",
                              kind));
    return shell("assay tesl pair.tesl --monitor t.vcd").status;
  };
  EXPECT_EQ(status_with("integer"), 0);
  EXPECT_EQ(status_with("reg"), 1);
}

TEST_F(Readers, EachRefusesUtf16ByName) {
  scratch.write("imports.req", "import \"w.req\";");
  for (const char* encoding : {"UTF-16", "UTF-16BE"}) {
    shell(
        fmt::format("for e in req prism props jani tesl toml csv vcd json; do echo 'some text' | iconv -t {} "
                    "> w.$e; done",
                    encoding));
    for (const char* command :
         {"verify w.req", "verify imports.req", "lint w.prism", "check tank.req w.props", "check w.jani",
          "tesl w.tesl", "tesl < w.tesl", "tesl takeoff.tesl --monitor w.csv", "run w.toml", "argue w.toml",
          "import w.csv", "simulate tank.req --inputs w.csv", "simulate tank.req --against w.vcd",
          "test tank.req w.json"})
      EXPECT_THAT(refusal_of(fmt::format("assay {}", command)), HasSubstr("is in UTF-16")) << command;
  }
}

TEST_F(Readers, AFileWithNoModelIsRefusedByEachCommand) {
  scratch.write("none.req", "// To do.\ntick 1 s; const N : int = 1; property p = G N == 1;");
  scratch.write("none.prism", "dtmc module m endmodule");
  scratch.write("none.docx", docx(paragraphs("Property: G true")));
  scratch.write("none.csv", "Name,Type\n");
  scratch.write("parts.req", "component C { var n : int = 0; }");
  for (const char* command :
       {"check", "verify", "simulate", "explain", "lint --json", "diagram", "testgen", "codegen"}) {
    for (const char* file : {"none.req", "none.prism", "none.docx"}) {
      const Finished finished = shell(fmt::format("assay {} {}", command, file));
      EXPECT_EQ(finished.status, 2) << command << ' ' << file;
      EXPECT_THAT(finished.err, HasSubstr(file)) << command;
    }
  }
  for (const char* command : {"import none.csv", "verify none.csv", "verify parts.req", "testgen parts.req"})
    EXPECT_THAT(refusal_of(fmt::format("assay {}", command)), HasSubstr("there is no model in")) << command;
  EXPECT_EQ(shell("assay codegen parts.req --component C").status, 0);
}

TEST_F(Readers, AMisspeltFieldOfASuiteIsAnError) {
  scratch.write("s.json", R"({"sequences": [{"steps": [{"expcted": {"y": 1}}]}]})");
  EXPECT_THAT(refusal_of("assay test follow.req s.json"), HasSubstr("did you mean 'expected'?"));
  scratch.write("s.json", R"({"decisions": [], "sequence": []})");
  EXPECT_THAT(refusal_of("assay test follow.req s.json"), HasSubstr("did you mean 'sequences'?"));
  scratch.write("s.csv", "test,kind,inputs,expected,faults\n1,sequence,,y=0,true\n");
  EXPECT_THAT(refusal_of("assay test follow.req s.csv"), HasSubstr("did you mean 'fault'?"));
}

}  // namespace
}  // namespace assay::test
