#pragma once

#include "kernel/statespace/distributed/shard_exchange.h"
#include "kernel/support/stopwatch.h"

/// Checkpoints a distributed search between its rounds, by appending what is new. shard_exchange.h defines
/// shards, members, collective calls and guarded code.
///
/// Each member (worker) writes one file, for the shards that it owns. In that file, a checkpoint is one
/// *common* record about the whole search, and then one record for each shard. So a group of any size can
/// read the log: each member reads the files that have its shards.
///
/// A checkpoint counts only if all its shards can be read. A crash may leave it in some files and not in
/// others, so a new start never appends to old files. It begins a new set of files, called an *epoch*, whose
/// names say which earlier checkpoint they follow.
namespace assay::statespace {

class ShardLog {
 public:
  /// What one member of an earlier group wrote in one checkpoint.
  struct Part {
    std::size_t file;  ///< Identifies the file that it was read from.
    WordBuffer common;
    /// The records of the shards that the reading member owns.
    std::vector<std::pair<ShardId, WordBuffer>> shards;
  };

  /// `store` may be null. The unit's other logs must have other names, which may contain no dot and no space.
  ShardLog(ShardExchange& exchange, CheckpointStore* store, std::string unit, std::string name);

  /// Collective, and must be called before `append`. Reads the checkpoints in order, and passes each Part to
  /// `apply` as guarded code. Returns whether there was any checkpoint. It stops at the first whose common
  /// record fails `is_wanted`.
  bool restore(
      const std::function<void(const Part&)>& apply,
      const std::function<bool(WordView)>& is_wanted = [](WordView) { return true; });

  /// Whether a checkpoint is due on this member. If it is due on all members, all must call `append`.
  bool is_due(const Stopwatch& since_last) const;
  void append(WordBuffer common, const std::function<void(ShardId, WordBuffer&)>& write_shard,
              const KeptWork& kept);

 private:
  /// A place in the log, after that many checkpoints of the epoch.
  struct Position {
    std::uint64_t epoch = 0, count = 0;

    bool operator==(const Position&) const = default;
  };
  struct FileName {
    std::uint64_t epoch;
    Position follows;
    ShardId first, last;
  };
  struct OpenFile {
    FileName name;
    std::size_t number;
    std::unique_ptr<CheckpointStore::Reader> reader;
  };

  std::string to_string(const FileName& file) const;
  std::vector<FileName> list_files() const;
  std::vector<OpenFile> open_epoch(std::uint64_t epoch, const std::vector<FileName>& files);
  bool restore_next(std::vector<OpenFile>& files, const std::function<void(const Part&)>& apply,
                    const std::function<bool(WordView)>& is_wanted);

  ShardExchange& exchange_;
  CheckpointStore* store_;
  std::string unit_, name_;
  std::size_t opened_count_ = 0;
  std::string own_file_;
};

}  // namespace assay::statespace
