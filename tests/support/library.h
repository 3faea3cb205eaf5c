#pragma once

#include <gmock/gmock.h>

#include "campaign/session.h"
#include "cluster/worker_pool.h"
#include "tests/support/scratch.h"

/// The fixture for tests that use campaign/ as a front end does, with nothing of cli/.
namespace assay::test {

/// Runs campaigns in this process, with a scratch folder as the current one.
class Library : public testing::Test {
 protected:
  struct IgnoredMessages final : campaign::MessageSink {
    void note(std::string_view /*message*/) override {}
    void warn(std::string_view /*message*/) override {}
    void report(const Diagnostic& /*diagnostic*/) override {}
  };

  Library() {
    std::filesystem::current_path(scratch.path());
    scratch.write("coin.prism",
                  "dtmc\nmodule coin\n  side : [0..2];\n"
                  "  [] side = 0 -> 0.5 : (side' = 1) + 0.5 : (side' = 2);\nendmodule\n");
  }
  void TearDown() override { std::filesystem::current_path(first_folder_); }

  /// 1234 tosses of a fair coin.
  static campaign::CheckOptions tosses() {
    return {.input = {.model = "coin.prism", .properties = {"P=? [ X side = 1 ]"}, .seed = 1},
            .precision = {.runs = 1234},
            .lanes = 0};
  }

  static campaign::SessionEnd run(campaign::Session& session, const campaign::RunOptions& options = {}) {
    cluster::WorkerPool workers;
    campaign::SessionEnd end = session.run(workers, options);
    EXPECT_THAT(workers.stop_workers(), testing::IsEmpty());
    return end;
  }

  Scratch scratch;
  IgnoredMessages messages;

 private:
  std::filesystem::path first_folder_ = std::filesystem::current_path();
};

}  // namespace assay::test
