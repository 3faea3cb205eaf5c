#pragma once

#include "kernel/tesl/tesl_job.h"

namespace assay::format_1 {

/// A TESL job that can merge the results in a journal of format 1, until it is upgraded. The job explores a
/// specification level by level, one level for each instant, and divides a wide level into parts called
/// shards. In format 1 a wide level has two work streams. The units of the first expand its shards, and those
/// of the second merge the shards of the next level.
class OldTeslJob final : public tesl::TeslJob {
 public:
  using TeslJob::TeslJob;

  static std::unique_ptr<OldTeslJob> restore(ByteView stored);
  /// For stored work that this release cannot repeat. The job shows no results, and ignores its journal.
  static std::unique_ptr<OldTeslJob> restore_without_results(ByteView stored);

  /// Drops the work on an unfinished level, or all work. In that case it throws InputError if a directive
  /// names an unknown clock.
  void upgrade(bool keeps_results);

  void merge_result(WorkStreamId stream, UnitRange units, ByteView result) override;

 private:
  enum class Reading : std::uint8_t { Journal, MergedShards, Nothing, CurrentFormat };

  static std::unique_ptr<OldTeslJob> decode(ByteView stored);
  void clear_results();

  Reading reading_ = Reading::Journal;
  std::vector<tesl::ShardSuccessors> successors_;  // Without their pieces.
  tesl::PrefixLevel next_level_;
};

}  // namespace assay::format_1
