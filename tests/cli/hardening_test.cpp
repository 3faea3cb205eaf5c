#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "kernel/support/shell.h"
#include "tests/support/program.h"

namespace assay::test {
namespace {

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

std::string nested(const std::string& opening, const std::string& core, const std::string& closing) {
  return repeated(opening, 100'000) + core + repeated(closing, 100'000);
}

class Hardening : public Program {
 protected:
  /// With 2 GB of address space, unless a sanitizer needs terabytes of it.
  void expect_refusal(const std::string& command, const std::string& words) const {
    const std::string cap = "(ulimit -v 2000000; assay --version) &>/dev/null && ulimit -v 2000000; ";
    EXPECT_THAT(refusal_of(cap + "assay " + command).substr(0, 400), testing::ContainsRegex(words))
        << command;
  }

  void expect_refusal(const std::string& command, const std::string& file, const std::string& text,
                      const std::string& words) const {
    scratch.write(file, text);
    expect_refusal(command + ' ' + file, words);
  }
};

TEST_F(Hardening, AFilePastTheLimitIsRefusedUnread) {
  shell("for kind in prism req jani tesl toml csv; do truncate --size 100G huge.$kind; done");
  for (const char* command :
       {"check huge.prism", "check queue.prism /dev/zero", "lint huge.req", "check huge.jani",
        "tesl huge.tesl", "run huge.toml", "argue huge.toml", "import huge.csv",
        "simulate tank.req --inputs huge.csv", "test door.req huge.csv"})
    expect_refusal(command, "64 MiB");
  expect_refusal("report huge.csv", "result file");
}

TEST_F(Hardening, DeepNestingIsRefused) {
  const char* deep = "nest|deep";
  expect_refusal("simulate", "m.prism", "dtmc const int N = " + nested("(", "1", ")") + ";", deep);
  expect_refusal("simulate", "m.req", "tick 1 s; const N : int = " + nested("-(", "1", ")") + ";", deep);
  expect_refusal("simulate", "m.req", "tick 1 s; " + nested("initial mode M {", "", "}"), deep);
  expect_refusal("check queue.prism --const N=2", "m.props", "P=? [ " + nested("X ", "true", "") + " ]",
                 deep);
  expect_refusal("check", "m.jani", nested("{\"a\":", "1", "}"), "nest|jani-version");
  expect_refusal("tesl", "m.tesl", "tag relation a = " + nested("(", "b", ")"), deep);
  expect_refusal("run", "m.toml", "job = " + nested("[", "", "]"), deep);
  expect_refusal("argue", "m.toml", nested("a.", "b = 1", ""), deep);
  expect_refusal("test door.req", "m.json", nested("{\"tests\":", "1", "}"), "suite|nest");
}

TEST_F(Hardening, HugeArraysAndSweepsAreRefused) {
  expect_refusal("check", "m.req", "tick 1 s; var a : int[2000000000] = 0; property p = P=? [ X a[0] == 0 ];",
                 "100,?000");
  expect_refusal("check queue.prism queue.props --const N=1:2000000000", "200,?000");
  expect_refusal("check link.prism --property 'P=? [ X true ]' --const TRIES=1:100000,loss=0:0.00001:1",
                 "200,?000");
  expect_refusal("check tank.req --horizon 0:1:1000000000", "200,?000");
  expect_refusal("verify queue.prism --property 'G true' --const N=1:100000", "10,?000");
}

TEST_F(Hardening, HowAFileWasSavedAndWhatItIsCalledChangeNothing) {
  struct Reading {
    const char *command, *file, *comment, *options;
  };
  for (const auto& [command, file, comment, options] :
       {Reading{"check", "queue.prism", "//", "queue.props --const N=3 --seed 1"},
        Reading{"check queue.prism", "queue.props", "//", "--const N=3 --seed 1"},
        Reading{"check", "tank.req", "//", "--horizon 5s --seed 1"},
        Reading{"tesl", "takeoff.tesl", "//", ""}, Reading{"run", "night.toml", "#", "--seed 1"},
        Reading{"argue", "clock.argument.toml", "#", "--const NODES=2,FAULTS=0 --seed 1"}}) {
    std::string odd = std::string("./-\xE9 it's $(a) \"%j\" ") + file;
    std::ranges::transform(odd, odd.begin(), [](unsigned char c) { return std::toupper(c); });
    scratch.write(odd, fmt::format("\xEF\xBB\xBF{} Gr\xF6\xDF"
                                   "e in \xB5m\r\n",
                                   comment) +
                           std::regex_replace(scratch.read(file), std::regex("\n"), "\r\n"));
    const auto rows_for = [&](const std::string& name) {
      const Finished finished = shell(fmt::format(
          "assay {} {} {} --out r.h5 --force >/dev/null && assay report r.h5 --csv | /usr/bin/python3 -c "
          "'import "
          "pandas, sys; print(pandas.read_csv(sys.stdin.buffer).drop(columns=\"model\").to_csv())'",
          command, shell_quote(name), options));
      EXPECT_EQ(finished.status, 0) << name << finished.err;
      return finished.out;
    };
    EXPECT_EQ(rows_for(odd), rows_for(file));
  }
}

}  // namespace
}  // namespace assay::test
