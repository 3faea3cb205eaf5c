// Compares the probabilities of random LTL formulas with their definition, and with the laws of probability.

#include <fmt/format.h>

#include "tests/kernel/numeric/solving.h"
#include "tests/support/ltl_oracle.h"

namespace assay::test {
namespace {

constexpr unsigned word_count = 3;

/// Returns words that end in loops, and begin with the same letter.
std::vector<Word> random_lassos(std::mt19937& random) {
  const auto letter = [&] { return static_cast<unsigned>(random() % (1U << atom_count)); };
  std::vector<Word> words(word_count, {{letter()}});
  for (Word& word : words) {
    for (auto count = 1 + random() % 5; count > 0; --count) word.letters.push_back(letter());
    word.loop = 1 + random() % (word.letters.size() - 1);
  }
  return words;
}

/// Returns a model whose runs spell the words. Its first step picks one of them, by choice or uniformly.
std::string model_of(const std::vector<Word>& words, const char* type) {
  std::string commands;
  std::array<std::string, atom_count> atoms;
  for (std::size_t w = 0; w < words.size(); ++w) {
    const Word& word = words[w];
    for (std::size_t i = 0; i < word.letters.size(); ++i) {
      const std::string here = i == 0 ? "i=0" : fmt::format("w={} & i={}", w, i);
      commands += fmt::format("[] {} -> (w'={}) & (i'={});\n", here, w,
                              i + 1 < word.letters.size() ? i + 1 : word.loop.value());
      for (unsigned atom = 0; atom < atom_count; ++atom)
        atoms.at(atom) += (word.letters[i] >> atom & 1U) != 0 ? " | " + here : "";
    }
  }
  return fmt::format(
      "{}\nformula a = false{};\nformula b = false{};\nformula c = false{};\nmodule m w : [0..2]; i : "
      "[0..5];\n{}endmodule",
      type, atoms[0], atoms[1], atoms[2], commands);
}

TEST(SolvedLtl, AgreesWithTheDefinitionOnLassos) {
  for (unsigned seed = 0; seed < seeds(250); ++seed) {
    std::mt19937 random(seed);
    const std::vector<Word> words = random_lassos(random);
    const Ltl formula = random_ltl(random, 3, seed % 2 * 3);
    const auto satisfied =
        std::ranges::count_if(words, [&](const Word& word) { return judge(formula, word).front().value(); });
    const std::string text = to_text(formula);
    SCOPED_TRACE(fmt::format("seed {}: {}\n{}", seed, text, model_of(words, "dtmc")));
    ASSERT_TRUE(encloses(solve_all(model_of(words, "dtmc"), "P=? [ " + text + " ]").at(0),
                         {Rational(satisfied) / word_count}));
    const auto optima =
        solve_all(model_of(words, "mdp"), fmt::format("Pmin=? [ {0} ]; Pmax=? [ {0} ]", text));
    ASSERT_TRUE(encloses(optima[0], {satisfied == word_count ? 1 : 0}));
    ASSERT_TRUE(encloses(optima[1], {satisfied > 0 ? 1 : 0}));
  }
}

TEST(SolvedLtl, EndsAtTheHorizonAsTheDefinitionDoes) {
  unsigned solved = 0;
  for (unsigned seed = 0; seed < seeds(300); ++seed) {
    std::mt19937 random(seed);
    const std::vector<Word> words = random_lassos(random);
    const Ltl formula = random_ltl(random, 1 + seed % 2, seed % 3 * 2);
    const std::uint32_t horizon = seed % 7;
    const auto solution =
        solve_all(model_of(words, "dtmc"), "P=? [ " + to_text(formula) + " ]", {.horizon = horizon}).at(0);
    if (solution.obstacle == "its horizon ends an operator inside another") continue;
    const auto satisfied =
        std::ranges::count_if(words, [&](const Word& word) { return judge(formula, word, horizon).value(); });
    ASSERT_TRUE(encloses(solution, {Rational(satisfied) / word_count}))
        << to_text(formula) << " at horizon " << horizon << '\n'
        << model_of(words, "dtmc");
    ++solved;
  }
  EXPECT_GT(solved, 150);
}

// A formula cannot know the future, so these fail if the choices of its automaton are not resolved well.
TEST(SolvedLtl, KeepsTheLawsOfProbability) {
  for (unsigned seed = 0; seed < seeds(100); ++seed) {
    std::mt19937 random(seed);
    const std::string f = to_text(random_ltl(random, 3, seed % 4 == 0 ? 2 : 0));
    const std::string g = to_text(random_ltl(random, 2, 0));
    const ExplicitModel model = random_explicit_model(seed, {.type = ModelType::Mdp, .states = 8});
    SCOPED_TRACE(fmt::format("seed {}: f = {}, g = {}\n{}", seed, f, g, model.prism));
    const auto values_of = [&](const std::string& properties, bool is_chain) {
      std::vector<double> values;
      for (const auto& solution : solve_all(model.prism, properties, {.has_uniform_scheduler = is_chain})) {
        EXPECT_TRUE(solution.is_final) << solution.error << solution.obstacle;
        values.push_back(solution.bounds.lower);
      }
      return values;
    };
    constexpr double slack = 1e-5;
    const auto p = values_of(
        fmt::format("P=? [ {0} ]; P=? [ !{0} ]; P=? [ {0} & {1} ]; P=? [ {0} & !{1} ]", f, g), true);
    ASSERT_NEAR(p[0] + p[1], 1, slack);
    ASSERT_NEAR(p[2] + p[3], p[0], slack);
    const auto optima = values_of(
        fmt::format("Pmin=? [ {0} ]; Pmax=? [ {0} ]; Pmax=? [ !{0} ]; Pmax=? [ {0} & {1} ]", f, g), false);
    ASSERT_LE(optima[0], p[0] + slack);
    ASSERT_GE(optima[1], std::max(p[0], optima[3]) - slack);
    ASSERT_NEAR(optima[0] + optima[2], 1, slack);
  }
}

}  // namespace
}  // namespace assay::test
