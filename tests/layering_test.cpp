// Enforces the structure that docs/internals/architecture.md describes.

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "tests/support/scratch.h"

namespace assay::test {
namespace {

/// Each folder, and the folders whose headers it may include. Any folder may include kernel/support and the
/// folders below that.
constexpr const char* allowed_edges = R"(
packaging: cli
cli: campaign cluster coordinator kernel/frontends kernel/frontends/languages kernel/frontends/word
    kernel/requirements/codegen kernel/requirements/testgen kernel/simulation/trace kernel/tesl proto report
    report/check report/files report/requirements report/tesl report/text
report: campaign coordinator kernel report/check report/files report/html report/presenter
    report/requirements report/tesl report/text report/verify
report/check: kernel/frontends/languages kernel/simulation/trace kernel/smc kernel/smc/stats report/files
    report/html report/presenter report/text
report/files: kernel/simulation/trace storage
report/html: kernel/simulation/trace kernel/smc/stats report/text
report/presenter: kernel kernel/simulation/trace report/files report/html
report/requirements: campaign kernel/frontends kernel/ir kernel/requirements/review
    kernel/requirements/testgen report/html report/presenter report/text
report/tesl: kernel/tesl report/html report/presenter report/text
report/text: campaign kernel/smc/stats storage
report/verify: kernel/requirements/review kernel/simulation/trace kernel/verify/argument kernel/verify/jobs
    report/html report/presenter report/text
campaign: coordinator kernel kernel/frontends kernel/frontends/languages kernel/frontends/word
    kernel/requirements/review kernel/requirements/testgen kernel/simulation/trace kernel/smc
    kernel/smc/methods kernel/smc/stats kernel/tesl kernel/verify kernel/verify/jobs proto storage
cluster: proto worker
coordinator: kernel kernel/migration proto storage
worker: kernel proto storage
storage:
kernel: proto
kernel/frontends: kernel/ir kernel/logic kernel/simulation proto
kernel/frontends/jani: kernel/frontends kernel/frontends/prism kernel/ir kernel/logic
kernel/frontends/languages: kernel/frontends kernel/frontends/jani kernel/frontends/prism
    kernel/frontends/req kernel/frontends/word
kernel/frontends/prism: kernel/frontends kernel/ir kernel/logic
kernel/frontends/req: kernel/frontends kernel/ir kernel/logic
kernel/frontends/word: kernel/frontends kernel/frontends/req
kernel/ir:
kernel/job_registry: kernel/requirements/testgen kernel/smc kernel/tesl kernel/verify/jobs
kernel/logic: kernel/ir
kernel/migration: kernel kernel/frontends kernel/requirements/testgen kernel/smc kernel/tesl
    kernel/verify/jobs
kernel/numeric: kernel/ir kernel/logic kernel/numeric/algorithms kernel/numeric/exploration
    kernel/statespace/ltl
kernel/numeric/algorithms: kernel/statespace
kernel/numeric/exploration: kernel/ir kernel/logic kernel/numeric/algorithms kernel/simulation
    kernel/statespace
kernel/requirements/codegen: kernel/frontends kernel/ir kernel/requirements/review
kernel/requirements/reachability: kernel/frontends kernel/ir kernel/simulation kernel/smt kernel/statespace
    kernel/statespace/distributed
kernel/requirements/review: kernel/ir kernel/requirements/reachability kernel/statespace
kernel/requirements/testgen: kernel kernel/frontends kernel/frontends/languages kernel/ir
    kernel/requirements/reachability kernel/simulation/choice proto
kernel/simulation: kernel/ir kernel/statespace
kernel/simulation/choice: kernel/ir kernel/simulation kernel/simulation/jit
kernel/simulation/jit: kernel/ir kernel/simulation kernel/statespace
kernel/simulation/trace: kernel/frontends kernel/ir kernel/logic kernel/simulation
kernel/smc: kernel kernel/frontends kernel/frontends/languages kernel/ir kernel/logic kernel/numeric
    kernel/simulation kernel/simulation/choice kernel/simulation/trace kernel/smc/methods kernel/smc/stats proto
kernel/smc/methods: kernel/ir kernel/logic kernel/numeric kernel/simulation kernel/simulation/choice
    kernel/smc/stats kernel/statespace/distributed
kernel/smc/stats:
kernel/smt: kernel/ir kernel/logic
kernel/statespace: kernel/ir
kernel/statespace/distributed:
kernel/statespace/ltl: kernel/logic kernel/statespace kernel/statespace/distributed kernel/statespace/successors
kernel/statespace/successors: kernel/ir kernel/logic kernel/simulation/jit kernel/statespace
kernel/support:
kernel/support/parallel:
kernel/support/syntax:
kernel/tesl: kernel kernel/smt kernel/statespace/distributed
kernel/verify: kernel/ir kernel/logic kernel/simulation kernel/simulation/choice kernel/smc/stats kernel/smt
    kernel/statespace kernel/statespace/distributed kernel/statespace/ltl kernel/statespace/successors
kernel/verify/argument: kernel/frontends kernel/frontends/languages kernel/logic kernel/smc/stats
    kernel/verify
kernel/verify/jobs: kernel kernel/frontends kernel/frontends/languages kernel/ir kernel/simulation/trace
    kernel/verify kernel/verify/argument proto
proto:
)";

/// The only folders that may include a library's header, by the beginning of its name.
const std::multimap<std::string, std::string> library_owners{{"CLI/", "cli"},
                                                             {"H5", "storage"},
                                                             {"boost/", "kernel/smc/stats"},
                                                             {"gmp", "kernel/numeric"},
                                                             {"gmp", "kernel/smt"},
                                                             {"gmp", "kernel/tesl"},
                                                             {"hdf5", "storage"},
                                                             {"llvm", "kernel/simulation/jit"},
                                                             {"mpi", "cluster"},
                                                             {"oneapi/", "kernel/support/parallel"},
                                                             {"pugixml", "kernel/frontends/word"},
                                                             {"tbb/", "kernel/support/parallel"},
                                                             {"z3", "kernel/smt"},
                                                             {"zip", "kernel/frontends/word"},
                                                             {"zstd", "kernel/tesl"}};

using FolderGraph = std::map<std::string, std::set<std::string>>;

FolderGraph parse_edges(const char* text) {
  FolderGraph graph;
  std::istringstream words(text);
  std::string from;
  for (std::string word; words >> word;) {
    if (word.ends_with(':')) {
      from = word.substr(0, word.size() - 1);
      graph.try_emplace(from);
    } else {
      graph[from].insert(word);
    }
  }
  return graph;
}

struct SourceLine {
  std::string file, folder, text;
};

/// Visits every line of C++ in these top-level folders.
void for_each_source_line(const std::vector<std::string>& tops,
                          const std::function<void(const SourceLine&)>& visit) {
  for (const std::string& top : tops) {
    for (const std::filesystem::path& file :
         std::filesystem::recursive_directory_iterator(source_path(top))) {
      if (file.extension() != ".h" && file.extension() != ".cpp") continue;
      const std::filesystem::path relative = std::filesystem::relative(file, source_path(""));
      SourceLine line{relative.string(), relative.parent_path().string()};
      for (std::ifstream text(file); std::getline(text, line.text);) visit(line);
    }
  }
}

const std::vector<std::string> product_folders{"packaging",   "cli",    "report",  "campaign", "cluster",
                                               "coordinator", "worker", "storage", "kernel",   "proto"};

/// The header of an #include line that opens with this character, or an empty text.
std::string included_header(const std::string& line, char opening) {
  const std::string start = std::string("#include ") + opening;
  if (!line.starts_with(start)) return {};
  return line.substr(start.size(), line.find_first_of("\">", start.size()) - start.size());
}

bool is_on_a_cycle(const FolderGraph& graph, const std::string& folder) {
  std::set<std::string> reached;
  for (std::vector pending{folder}; !pending.empty();) {
    const std::string from = pending.back();
    pending.pop_back();
    for (const std::string& to : graph.at(from)) {
      if (reached.insert(to).second) pending.push_back(to);
    }
  }
  return reached.contains(folder);
}

TEST(Layering, TheIncludesAreExactlyTheAllowedEdges) {
  const FolderGraph allowed = parse_edges(allowed_edges);
  FolderGraph used;
  for_each_source_line(product_folders, [&](const SourceLine& line) {
    std::set<std::string>& targets = used[line.folder];
    const std::string header = included_header(line.text, '"');
    const std::string target = std::filesystem::path(header).parent_path().string();
    if (header.empty() || target == line.folder || target.starts_with("kernel/support")) return;
    targets.insert(target);
    EXPECT_TRUE(allowed.contains(line.folder) && allowed.at(line.folder).contains(target))
        << line.file << ": " << line.text;
  });
  for (const auto& [folder, targets] : allowed) EXPECT_EQ(used[folder], targets) << folder;
  EXPECT_EQ(used.size(), allowed.size());
}

TEST(Layering, TheAllowedEdgesHaveNoCycle) {
  EXPECT_TRUE(is_on_a_cycle(parse_edges("a: b b: c c: a"), "a"));
  const FolderGraph allowed = parse_edges(allowed_edges);
  for (const auto& [folder, targets] : allowed) EXPECT_FALSE(is_on_a_cycle(allowed, folder)) << folder;
}

TEST(Layering, EachLibraryIsSeenOnlyByItsOwners) {
  for_each_source_line(product_folders, [](const SourceLine& line) {
    const std::string header = included_header(line.text, '<');
    std::set<std::string> owners;
    for (const auto& [start, owner] : library_owners) {
      if (header.starts_with(start)) owners.insert(owner);
    }
    EXPECT_TRUE(owners.empty() || owners.contains(line.folder)) << line.file << ": " << line.text;
  });
}

void expect_no_line_matches(const std::vector<std::string>& tops, const std::string& clue,
                            const char* pattern) {
  const std::regex forbidden(pattern);
  for_each_source_line(tops, [&](const SourceLine& line) {
    // The clue spares most lines the slow regular expression.
    EXPECT_FALSE(line.text.find(clue) != std::string::npos && std::regex_search(line.text, forbidden))
        << line.file << ": " << line.text;
  });
}

TEST(Layering, NothingAboveTheKernelCastsToAKindOfJob) {
  expect_no_line_matches({"cli", "report", "campaign", "cluster", "coordinator", "worker", "storage"},
                         "_cast", R"(_cast<[^>]*Job\b)");
}

TEST(Layering, TheLibraryNamesNoFlag) {
  expect_no_line_matches({"kernel", "campaign"}, "--", R"(^[^"]*"([^"]*[ `])?--[a-z]{3})");
}

TEST(Layering, TheLibraryNeitherPrintsNorExits) {
  expect_no_line_matches({"kernel", "campaign", "report"},
                         "::", R"(std::(cout|cerr|clog|exit|_Exit|puts|printf)\b|fmt::print\b)");
}

}  // namespace
}  // namespace assay::test
