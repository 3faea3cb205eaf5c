#include <fmt/format.h>

#include <random>

#include "tests/support/program.h"

/// Schedulers that are saved, edited and replayed, and the sampling of an optimum that cannot be solved.
namespace assay::test {
namespace {

/// Many commands are certain or earn nothing, which makes end components with and without rewards. Most
/// optima are then 0, 1 or infinite, so a model that `always_ends` has only commands that may lead onwards.
std::string random_model(std::mt19937& random, bool is_automaton, bool always_ends) {
  constexpr unsigned size = 6;
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  std::string text = fmt::format("{}\nmodule m\ns : [0..{}];\n", is_automaton ? "ma" : "mdp", size - 1);
  std::string rewards;
  for (unsigned state = 0; state < (always_ends ? size - 2 : size); ++state) {
    const auto branches = [&] {
      const unsigned onwards = always_ends ? state + 1 + below(size - 1 - state) : below(size);
      return fmt::format("0.3 : (s'={}) + 0.7 : (s'={})", onwards, below(size));
    };
    const bool has_delay = is_automaton && below(2) == 0;
    if (has_delay) text += fmt::format("<> s={} -> {};\n", state, branches());
    for (unsigned count = state == 0 || (always_ends && !has_delay) ? 2 : below(4); count > 0; --count) {
      const bool is_certain = !always_ends && below(2) == 0;
      text += fmt::format("[a{}] s={} -> {};\n", count, state,
                          is_certain ? fmt::format("(s'={})", below(size)) : branches());
      if (below(3) == 0 || always_ends)
        rewards += fmt::format("[a{}] s={} : {};\n", count, state, 1 + below(5));
    }
  }
  return text + "endmodule\nrewards\ns=2 : 1;\n" + rewards + "endrewards\n";
}

class SavedScheduler : public Program {
 protected:
  SavedScheduler() {
    // By the optimal values, waiting is as good as the best gamble, but it never gets anywhere.
    scratch.write("gamble.prism", R"(mdp
module m
  s : [0..3];
  [wait] s<2 -> (s'=1-s);
  [poor] s=0 -> 0.2 : (s'=2) + 0.8 : (s'=3);
  [good] s=1 -> 0.6 : (s'=2) + 0.4 : (s'=3);
endmodule
)");
  }

  static std::string ask(const std::string& model, const std::string& property) {
    return "assay check " + model + " --seed 1 --confidence 0.9999 --property '" + property + "' ";
  }

  /// Returns the optimum, which is null if it is infinite.
  Json expect_replay_to_attain(const std::string& model, const std::string& property) const {
    const std::string check = ask(model, property) + "--method solve --epsilon 1e-7 ";
    const Json optimum = results_of(check + "--save-scheduler s.csv").at(0);
    const Json replayed = results_of(check + "--scheduler s.csv").at(0);
    EXPECT_TRUE(optimum["warnings"].empty()) << optimum["warnings"];
    if (optimum["estimate"].is_number() && replayed["estimate"].is_number()) {
      EXPECT_NEAR(replayed["estimate"], optimum["estimate"], 1e-5);
    } else {
      EXPECT_EQ(replayed["lower"], optimum["lower"]);
    }
    return optimum["estimate"];
  }

  Json replay(const std::string& table) const {
    scratch.write("own.csv", table);
    return results_of(ask("gamble.prism", "P=? [ F s=2 ]") + "--method solve --scheduler own.csv")
        .at(0)["estimate"];
  }

  std::string refusal_of_table(const std::string& table) const {
    scratch.write("own.csv", table);
    return refusal_of(ask("gamble.prism", "P=? [ F s=2 ]") + "--scheduler own.csv");
  }

  /// The scheduler must guess 12 digits. Each success also feeds a walk, whose states never fit in the
  /// memory.
  void write_lock() const {
    scratch.write("lock.prism", R"(mdp
module m
  s : [-1..13] init 0;
  x : [0..1000000]; y : [0..1000000];
  [] s>=0 & s<12 -> (s'=mod(s*s,5)=0 ? s+1 : -1);
  [] s>=0 & s<12 -> (s'=mod(s*s,5)=1 ? s+1 : -1);
  [] s>=0 & s<12 -> (s'=mod(s*s,5)=4 ? s+1 : -1);
  [] s>=0 & s<12 -> (s'=-1);
  [] s=12 & x+y=0 -> 0.5 : (s'=13) + 0.5 : (x'=1);
  [] s=12 & x+y>0 & x+y<5000 -> 0.5 : (x'=x+1) + 0.5 : (y'=y+1);
endmodule
)");
  }
};

TEST_F(SavedScheduler, LeavesAnEndComponentByItsBestExit) {
  EXPECT_NEAR(expect_replay_to_attain("gamble.prism", "Pmax=? [ F s=2 ]"), 0.6, 1e-6);
  EXPECT_EQ(shell("cat s.csv").out, "s,chosen action,chosen commands\n0,wait,line 4\n1,good,line 6\n");
  expect_within(results_of(ask("gamble.prism", "P=? [ F s=2 ]") + "--scheduler s.csv --runs 1e4").at(0), 0.6);
  for (const char* seed : {"1", "2", "3", "4"}) {
    EXPECT_THAT(shell(std::string("assay simulate gamble.prism --scheduler s.csv --csv --seed ") + seed).out,
                AllOf(HasSubstr("good"), Not(HasSubstr("poor"))));
  }
}

TEST_F(SavedScheduler, AttainsTheOptimaOfRandomModels) {
  std::mt19937 random(1);
  int nontrivial_optima = 0;
  for (int i = 0; i < 12; ++i) {
    const std::string model = random_model(random, i % 3 == 2, i % 4 == 1);
    SCOPED_TRACE(model);
    scratch.write("random.prism", model);
    for (const std::string_view optimum : {"min", "max"}) {
      for (const char* form :
           {"P{}=? [ s!=4 U s=5 ]", "P{}=? [ G s!=3 ]", "R{}=? [ F s>3 ]", "R{}=? [ C ]"}) {
        const std::string property = fmt::format(fmt::runtime(form), optimum);
        SCOPED_TRACE(property);
        const Json value = expect_replay_to_attain("random.prism", property);
        nontrivial_optima += value.is_number() && value != 0 && value != 1 ? 1 : 0;
      }
    }
  }
  EXPECT_GE(nontrivial_optima, 24);
}

TEST_F(SavedScheduler, IsSampledInAMarkovAutomaton) {
  scratch.write("routes.prism",
                "ma module m s : [0..3]; [slow] s=0 -> (s'=1); [fast] s=0 -> (s'=2); <> s=0 -> 9 : (s'=3); "
                "<> s=1 -> 1 : (s'=3); <> s=2 -> 4 : (s'=3); endmodule");
  EXPECT_NEAR(expect_replay_to_attain("routes.prism", "Tmin=? [ F s=3 ]"), 0.25, 1e-6);
  expect_within(results_of(ask("routes.prism", "P=? [ F<=0.5 s=3 ]") + "--scheduler s.csv --runs 1e4").at(0),
                1 - std::exp(-2));
}

TEST_F(SavedScheduler, TellsTheCommandsOfRenamedModulesApart) {
  scratch.write("pair.prism", R"(mdp
module a
  x : [0..2]; done_x : bool;
  [go] x=0 -> (x'=1); [go] x=0 -> (x'=2);
  [] x>0 -> (done_x'=true);
endmodule
module b = a [x=y, done_x=done_y] endmodule
)");
  EXPECT_EQ(expect_replay_to_attain("pair.prism", "Pmax=? [ F x=2 & y=1 & done_y & !done_x ]"), 1);
  EXPECT_THAT(shell("cat s.csv").out,
              AllOf(HasSubstr("0,false,0,false,go,line 4 column 23 copy 1 + line 4 column 3 copy 2\n"),
                    HasSubstr("2,false,1,false,,line 5 copy 2\n")));
}

TEST_F(SavedScheduler, NamesTheEdgesAndLocationsOfJani) {
  const auto edge = [](const char* from, const char* to) {
    return Json{{"location", from}, {"destinations", Json::array({{{"location", to}}})}};
  };
  Json win = edge("there", "there");
  win["destinations"][0]["assignments"] = Json::array({{{"ref", "won"}, {"value", true}}});
  const Json automaton{{"name", "a"},
                       {"locations", Json::array({{{"name", "here"}}, {{"name", "there"}}})},
                       {"initial-locations", Json::array({"here"})},
                       {"edges", {edge("here", "here"), edge("here", "there"), edge("there", "here"), win}}};
  const Json model{
      {"jani-version", 1},
      {"name", "walk"},
      {"type", "mdp"},
      {"variables", Json::array({{{"name", "won"}, {"type", "bool"}, {"initial-value", false}}})},
      {"automata", Json::array({automaton})},
      {"system", {{"elements", Json::array({{{"automaton", "a"}}})}}}};
  scratch.write("walk.jani", model.dump());
  EXPECT_EQ(expect_replay_to_attain("walk.jani", "Pmax=? [ F won ]"), 1);
  EXPECT_EQ(expect_replay_to_attain("walk.jani", "Pmin=? [ F won ]"), 0);
  EXPECT_THAT(shell("cat s.csv").out, HasSubstr("here,,line 1 column "));
}

TEST_F(SavedScheduler, MayBeWrittenByHand) {
  EXPECT_NEAR(replay("\xEF\xBB\xBFMy plan\r\n\r\nChosen Action;S;note\r\npoor;0,0;\"at once\"\r\n"), 0.2,
              1e-6);
  // In the state 0, chance picks between 0.2 and 0.6.
  EXPECT_NEAR(replay("s,chosen commands\n1,Line 6\n"), 0.4, 1e-6);
  shell("mkdir plans && mv own.csv plans");
  scratch.write("plans/c.toml",
                "[[job]]\nmodel = '../gamble.prism'\nproperty = 'P>0.35 [ F s=2 ]'\nscheduler = 'own.csv'\n"
                "memory = '1G'\n");
  EXPECT_EQ(shell("assay run plans/c.toml").status, 0);
}

TEST_F(SavedScheduler, ErrorsPointAtTheirCells) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"t,chosen action\n0,wait\n", "own.csv:1:1: error: this scheduler has no column 's'"},
      {"s,chosen action\n7,wait\n", "own.csv:2:1: error: this is no value that 's' can have"},
      {"s,chosen action\n0,good\n", "own.csv:2:1: error: this choice is not enabled"},
      {"s,chosen action\n0,\n", "[poor] line 5"},
      {"s,chosen action\n2,wait\n", "nothing to choose"},
      {"s,chosen commands\n0,line 9\n", "own.csv:2:3: error: the model has no command 'line 9'"},
      {"s,chosen action\n0,wait\n0,poor\n", "own.csv:3:1: error: an earlier row"}};
  for (const auto& [table, message] : cases) EXPECT_THAT(refusal_of_table(table), HasSubstr(message));
}

TEST_F(SavedScheduler, IsRefusedWhereNoTableAttainsTheOptimum) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"Pmax=? [ F<=3 s=2 ]", "a bound on time or steps"},
      {"Pmax=? [ F s=1 & (X s=0) ]", "not a single F, G or U"},
      {"Smax=? [ s=1 ]", "the long run"},
      {"P>0.1 [ F s=2 ]", "a threshold"}};
  for (const auto& [property, message] : cases)
    EXPECT_THAT(refusal_of(ask("gamble.prism", property) + "--save-scheduler s.csv"), HasSubstr(message));
  const std::string save = ask("gamble.prism", "Pmax=? [ F s=2 ]") + "--save-scheduler s.csv ";
  EXPECT_THAT(refusal_of(save + "--runs 10"), HasSubstr("leave out --runs"));
  EXPECT_THAT(refusal_of(save + "--property 'Pmin=? [ F s=2 ]'"), HasSubstr("for one result"));
}

TEST_F(SavedScheduler, DoesNotReplaceAnEditedFile) {
  const std::string save = ask("gamble.prism", "Pmax=? [ F s=2 ]") + "--save-scheduler s.csv";
  EXPECT_EQ(shell(save + " && " + save + " && sed -i s/0,wait,.*/0,poor/ s.csv").status, 0);
  EXPECT_THAT(refusal_of(save), HasSubstr("--force"));
}

TEST_F(SavedScheduler, IsLearnedFromAPartOfTheStates) {
  write_lock();
  const Json result =
      results_of(ask("lock.prism", "Pmax=? [ F s=13 | x=4999 ]") + "--memory 16M --save-scheduler s.csv")
          .at(0);
  EXPECT_THAT(result["not_solved_because"], HasSubstr("memory"));
  EXPECT_EQ(result["tuning"]["learned_scheduler"], true);
  expect_within(result["attained"], 0.5);
  expect_within(results_of(ask("lock.prism", "P=? [ F s=13 ]") + "--scheduler s.csv --runs 1e3").at(0), 0.5);
}

/// A symmetric walk of an odd number of steps is more often ahead with the probability 1/2.
TEST_F(SavedScheduler, IsNotNeededWhereRunsMeetNoChoice) {
  const auto check = [&](const char* chance_of_choice) {
    scratch.write("walk.prism", fmt::format(R"(mdp
module m
  s : [0..2]; x : [0..1501]; y : [0..1501];
  [] s=0 -> {0} : (s'=2) + 1-{0} : (s'=1);
  [] s=1 & x+y<1501 -> 0.5 : (x'=x+1) + 0.5 : (y'=y+1);
  [] s=1 & x+y=1501 -> true;
  [] s=1 & x+y=1501 -> true;
  [] s=2 -> (s'=1) & (x'=1501);
  [] s=2 -> (s'=1) & (y'=1501);
endmodule
)",
                                            chance_of_choice));
    return ask("walk.prism", "Pmin=? [ F x>750 ]") + "--memory 4M ";
  };
  const Json free = results_of(check("0")).at(0);
  EXPECT_EQ(free["guarantee"], "sound");
  EXPECT_EQ(free["undecided"], 0);
  EXPECT_LT(free["upper"].get<double>() - free["lower"].get<double>(), 0.03);
  expect_within(free, 0.5);

  const Json seldom = shell(check("0.00003") + "--epsilon 0.004 --json").json()["results"].at(0);
  EXPECT_EQ(seldom["guarantee"], "sound");
  EXPECT_GT(seldom["undecided"], 0);
  expect_within(seldom, 0.5 * (1 - 0.00003));

  EXPECT_EQ(results_of(check("0.1") + "--epsilon 0.1").at(0)["guarantee"], "one-sided");
}

/// Over 201 steps, x passes 100 with the probability 1/2, and y is then at most 100.
TEST_F(SavedScheduler, IsNotNeededForAnImplicationWithoutChoices) {
  scratch.write("walk.prism", R"(mdp
module walk
  x : [0..201]; y : [0..201];
  [] x+y<201 -> 0.5 : (x'=x+1) + 0.5 : (y'=y+1);
endmodule
)");
  const Json result =
      results_of(ask("walk.prism", "Pmax=? [ G<=400 (x>100 => y>100) ]") + "--memory 64K").at(0);
  EXPECT_EQ(result["guarantee"], "sound");
  EXPECT_EQ(result["triggered"], nullptr);
  expect_within(result, 0.5);
}

/// Two symmetric walks of an odd number of steps are both ahead with the probability 1/4, in any order.
TEST_F(SavedScheduler, IsNotNeededWhereChoicesOnlyInterleave) {
  scratch.write("walks.prism", R"(mdp
module first
  x : [0..201]; y : [0..201];
  [] x+y<201 & x<201 -> 0.5 : (x'=x+1) + 0.5 : (y'=y+1);
endmodule
module second = first [x=u, y=v] endmodule
)");
  const std::string check = ask("walks.prism", "Pmax=? [ F x>100 & u>100 ]") + "--memory 4M ";
  const Json result = results_of(check + "--out walks.h5").at(0);
  EXPECT_EQ(result["guarantee"], "sound");
  EXPECT_EQ(result["tuning"]["reduces_choices"], true);
  EXPECT_EQ(result["undecided"], 0);
  EXPECT_LT(result["upper"].get<double>() - result["lower"].get<double>(), 0.03);
  expect_within(result, 0.25);

  const Json resumed = results_of("assay resume walks.h5 --epsilon 0.005").at(0);
  EXPECT_GT(resumed["runs"], result["runs"]);
  EXPECT_EQ(resumed["undecided"], 0);
  expect_within(resumed, 0.25);
  EXPECT_EQ(shell("assay simulate walks.h5 --result 0 --run 0").status, 0);
  EXPECT_EQ(results_of(check + "--runs 100 --effort 1e-4").at(0)["guarantee"], "one-sided");
}

/// Both walks end ahead with the probability 1/4. The reward then starts at the rate 1, and so runs for an
/// expected 1/e of the first unit of time.
TEST_F(SavedScheduler, IsNotNeededForARewardWhereChoicesOnlyInterleave) {
  scratch.write("walks.prism", R"(ma
module first
  x : [0..201]; y : [0..201];
  [] x+y<201 & x<201 -> 0.5 : (x'=x+1) + 0.5 : (y'=y+1);
endmodule
module second = first [x=u, y=v] endmodule
module prize
  won : bool;
  <> !won & x>100 & u>100 -> 1 : (won'=true);
endmodule
rewards won : 1; endrewards
)");
  for (const char* const property : {"Rmin=? [ C<=1 ]", "Rmax=? [ C<=1 ]"}) {
    const Json result = results_of(ask("walks.prism", property) + "--memory 4M --epsilon 0.008").at(0);
    EXPECT_EQ(result["guarantee"], "sound");
    EXPECT_EQ(result["tuning"]["reduces_choices"], true);
    EXPECT_EQ(result["undecided"], 0);
    EXPECT_LT(result["upper"].get<double>() - result["lower"].get<double>(), 0.02);
    expect_within(result, std::exp(-1.0) / 4);
  }
}

TEST_F(SavedScheduler, ARelativeGoalEndsIfItIsSolvedFirst) {
  const std::string check = ask("gamble.prism", "Pmax=? [ F s=2 ]") + "--relative --epsilon 0.1 ";
  EXPECT_THAT(shell(check).err, Not(HasSubstr("never ends")));
  EXPECT_THAT(shell(check + "--method sample").err, HasSubstr("never ends"));
}

}  // namespace
}  // namespace assay::test
