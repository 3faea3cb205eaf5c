#include "kernel/support/shell.h"
#include "tests/support/program.h"

namespace assay::test {
namespace {

class Installation : public Program {
 protected:
  Installation() {
    const std::string build = std::filesystem::path(ASSAY_PROGRAM).parent_path();
    EXPECT_EQ(shell("cmake --install " + shell_quote(build) + " --prefix \"$PWD/my tools\"").status, 0);
  }

  std::string completions(const std::string& line) const {
    return shell("source 'my tools/share/bash-completion/completions/assay'; COMP_WORDS=(" + line +
                 "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _assay; echo -n \"${COMPREPLY[*]}\"")
        .out;
  }
};

TEST_F(Installation, RunsItsOwnExamplesFromAnywhere) {
  const Json results = results_of(
      "at=\"$PWD/my tools\"; cd /; \"$at/bin/assay\" check "
      "\"$at\"/share/doc/assay/examples/queue.{prism,props} "
      "--const N=2 --seed 1 --confidence 0.9999");
  expect_within(results[0], 0.8 / 1.8);
}

TEST_F(Installation, HasAManualPageWithEachOption) {
  const Finished page = shell("MANWIDTH=200 man --warnings --local-file 'my tools/share/man/man1/assay.1'");
  EXPECT_EQ(page.err, "");
  EXPECT_THAT(page.out,
              AllOf(HasSubstr("assay report FILE"), HasSubstr("--keep-verdicts"), HasSubstr("EXIT STATUS")));
}

TEST_F(Installation, CompletesCommandsAndTheirOptions) {
  EXPECT_EQ(completions("assay re"), "resume report");
  EXPECT_EQ(completions("assay check m.prism --eps"), "--epsilon");
  EXPECT_EQ(completions("assay submit --time 10 -- ver"), "verify");
  EXPECT_EQ(completions("assay submit -- verify --ass"), "--assume");
  EXPECT_EQ(completions("assay check que"), "");
}

}  // namespace
}  // namespace assay::test
