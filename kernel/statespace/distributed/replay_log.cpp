#include "kernel/statespace/distributed/replay_log.h"

#include <deque>

#include "kernel/statespace/distributed/shard_log.h"

namespace assay::statespace {

/// The records are stored in a ShardLog, the checkpoint log of a distributed search. It is set up as for a
/// single worker with one shard, and the per-shard records stay empty.
struct ReplayLog::Storage {
  Storage(CheckpointStore& checkpoints, std::string name, const std::atomic<bool>& is_cancelled)
      : store(checkpoints), unit(std::move(name)), cancelled(is_cancelled) {}

  CheckpointStore& store;
  std::string unit;
  const std::atomic<bool>& cancelled;
  const std::atomic<bool> never = false;
  ShardExchange single_worker{1, nullptr, nullptr, never};
  ShardLog log{single_worker, &store, unit, "steps"};
  std::deque<std::vector<std::uint32_t>> restored;
  WordBuffer unwritten;
  std::uint64_t step_count = 0;
  Stopwatch since_checkpoint;
  bool has_files = false;
};

ReplayLog::ReplayLog() = default;
ReplayLog::~ReplayLog() = default;

ReplayLog::ReplayLog(CheckpointStore* store, const std::string& unit, const std::atomic<bool>& cancelled) {
  if (store == nullptr) return;
  storage_ = std::make_unique<Storage>(*store, unit, cancelled);
  storage_->has_files = storage_->log.restore([&](const ShardLog::Part& part) {
    for (WordReader records(part.common.words()); !records.at_end();) {
      const WordView record = records.get_list();
      storage_->restored.emplace_back(record.begin(), record.end());
    }
  });
}

void ReplayLog::step(const std::function<void(WordBuffer&)>& compute,
                     const std::function<void(WordReader&)>& replay) {
  if (storage_ && !storage_->restored.empty()) {
    WordReader record(storage_->restored.front());
    replay(record);
    storage_->restored.pop_front();
    ++storage_->step_count;
    return;
  }
  WordBuffer record;
  compute(record);
  if (!storage_ || storage_->cancelled) return;
  storage_->unwritten.put_list(record.words());
  ++storage_->step_count;
  if (!storage_->log.is_due(storage_->since_checkpoint)) return;
  storage_->log.append(std::exchange(storage_->unwritten, {}), [](ShardId, WordBuffer&) {},
                       {storage_->unit, storage_->step_count});
  storage_->since_checkpoint = {};
  storage_->has_files = true;
}

void ReplayLog::discard() {
  if (storage_ && storage_->has_files && !storage_->cancelled) storage_->store.discard(storage_->unit);
}

}  // namespace assay::statespace
