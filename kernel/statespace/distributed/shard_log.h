#pragma once

#include "kernel/statespace/distributed/shard_exchange.h"
#include "kernel/support/stopwatch.h"

/// Checkpoints a distributed search between its rounds, by appending what is new. Each member writes a file
/// for its own shards. A checkpoint there is one record that is about the whole search, and then one for each
/// shard. So a group of any size can read the log, each member from the files that have its shards.
///
/// A checkpoint counts only if all its shards can be read. A crash may leave it in some files and not in
/// others, so a new start never appends to old files. It begins an epoch, whose files say which checkpoint
/// they follow.
namespace assay::statespace {

class ShardLog {
 public:
  /// What one member of an earlier group wrote in one checkpoint.
  struct Part {
    std::size_t file;  ///< It is the same for all parts from one file, and for no others.
    WordBuffer common;
    std::vector<std::pair<ShardId, WordBuffer>> shards;  ///< Only the reader's own.
  };

  /// `store` may be null. The unit's other logs must have other names, which are plain words.
  ShardLog(ShardExchange& exchange, CheckpointStore* store, std::string unit, std::string name);

  /// Collective, and the first call. Passes all parts to `apply` as guarded code, checkpoint by checkpoint.
  /// Returns whether there was any. It stops before a checkpoint whose common record is not wanted.
  bool restore(
      const std::function<void(const Part&)>& apply,
      const std::function<bool(WordView)>& is_wanted = [](WordView) { return true; });

  /// Whether this member would like a checkpoint. All members must append one if they all would.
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
