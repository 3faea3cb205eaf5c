#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <regex>
#include <vector>

#include "tests/support/scratch.h"

namespace assay::test {
namespace {

namespace fs = std::filesystem;

/// From the top down, as in docs/internals/architecture.md.
const std::vector<std::string> layers{"cli",
                                      "cli/report",
                                      "cli/words",
                                      "cluster",
                                      "coordinator",
                                      "worker",
                                      "storage",
                                      "kernel/jobs",
                                      "kernel/tesl",
                                      "kernel/argument",
                                      "kernel/verify",
                                      "kernel/codegen",
                                      "kernel/testgen",
                                      "kernel/review",
                                      "kernel/reach",
                                      "kernel/smt",
                                      "kernel/explore",
                                      "kernel/methods",
                                      "kernel/jit",
                                      "kernel/trace",
                                      "kernel/sim",
                                      "kernel/stats",
                                      "kernel/languages",
                                      "kernel/front/jani",
                                      "kernel/front/word",
                                      "kernel/front/requirements",
                                      "kernel/front/prism",
                                      "kernel/front",
                                      "kernel/logic",
                                      "kernel/ir",
                                      "kernel/syntax",
                                      "proto",
                                      "kernel/parallel",
                                      "kernel/base"};

/// The only folders that may include a header that begins so.
const std::multimap<std::string, std::string> owners{{"llvm", "kernel/jit"},
                                                     {"mpi", "cluster"},
                                                     {"hdf5", "storage"},
                                                     {"H5", "storage"},
                                                     {"tbb/", "kernel/parallel"},
                                                     {"oneapi/", "kernel/parallel"},
                                                     {"CLI/", "cli"},

                                                     {"z3", "kernel/smt"},
                                                     {"gmp", "kernel/smt"},
                                                     {"gmp", "kernel/tesl"},
                                                     {"pugixml", "kernel/front/word"},
                                                     {"zip", "kernel/front/word"}};

bool may_include(const std::string& folder, const std::string& line) {
  static const std::regex include(R"(\s*#\s*include\s*(["<])([^">]*).*)");
  std::smatch parts;
  if (!std::regex_match(line, parts, include)) return true;
  const std::string header = parts[2];
  if (parts[1] == "<") {
    const auto is_owned = [&](const auto& entry) { return header.starts_with(entry.first); };
    return std::ranges::none_of(owners, is_owned) || std::ranges::any_of(owners, [&](const auto& entry) {
             return is_owned(entry) && entry.second == folder;
           });
  }
  return std::find(std::ranges::find(layers, folder), layers.end(),
                   fs::path(header).parent_path().string()) != layers.end();
}

TEST(Layering, KnowsABreachWhenItSeesOne) {
  EXPECT_TRUE(may_include("worker", R"(#include "kernel/job.h")"));
  EXPECT_FALSE(may_include("kernel/jobs", R"(#include "worker/worker.h")"));
  EXPECT_FALSE(may_include("worker", R"(#include "../cli/options.h")"));
  EXPECT_TRUE(may_include("cluster", "#include <mpi.h>"));
  EXPECT_FALSE(may_include("cli", "#include <mpi.h>"));
}

TEST(Layering, IncludesPointDownAndEachLibraryHasOneFolder) {
  for (const char* top : {"cli", "cluster", "coordinator", "worker", "storage", "kernel", "proto"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(source_path(top))) {
      if (file.extension() != ".h" && file.extension() != ".cpp") continue;
      const std::string folder = fs::relative(file.parent_path(), source_path("")).string();
      ASSERT_EQ(std::ranges::count(layers, folder), 1) << folder << " has no place among the layers";
      std::ifstream text(file);
      for (std::string line; std::getline(text, line);)
        EXPECT_TRUE(may_include(folder, line)) << file << ": " << line;
    }
  }
}

TEST(Layering, TheCoordinatorAndTheWorkerKnowNoKindOfJob) {
  const std::regex forbidden(R"(#include "kernel/(?!base/|parallel/|jobs/job\.h).*)");
  for (const char* folder : {"coordinator", "worker", "storage", "cluster"}) {
    for (const fs::path& file : fs::directory_iterator(source_path(folder))) {
      std::ifstream text(file);
      for (std::string line; std::getline(text, line);)
        EXPECT_FALSE(std::regex_match(line, forbidden)) << file << ": " << line;
    }
  }
}

}  // namespace
}  // namespace assay::test
