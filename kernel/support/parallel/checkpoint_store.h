#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/support/parallel/word_buffer.h"
#include "kernel/support/stopwatch.h"

namespace assay {

/// The progress that a computation has saved in its checkpoints. Each computation chooses what `amount`
/// counts. The coordinator only tests whether the amount has grown.
struct KeptWork {
  std::string name;  ///< The name of the computation.
  std::uint64_t amount = 0;
};

/// Stores the checkpoints of long units of work, such as a state-space search, so that they can resume after
/// a crash. A checkpoint consists of append-only files of records. The files belong to a unit, whose name
/// must identify all that its result depends on.
///
/// A checkpoint only saves time, so a file that is missing or truncated is no error. Any number of threads
/// may use the store. storage/checkpoint_folder.h implements it.
class CheckpointStore {
 public:
  class Reader {
   public:
    virtual ~Reader() = default;
    /// Returns nullopt at the end of the file, or at a damaged record.
    virtual std::optional<WordBuffer> next_record() = 0;
  };

  virtual ~CheckpointStore() = default;

  virtual std::vector<std::string> files_of(const std::string& unit) const = 0;
  virtual std::unique_ptr<Reader> read(const std::string& unit, const std::string& file) const = 0;

  /// Whether a computation should write a checkpoint. `elapsed` is the time since its last checkpoint, or
  /// since its start.
  virtual bool is_due(Seconds elapsed) const = 0;
  /// The record is written in the background. This waits only if too many bytes are queued.
  virtual void append(const std::string& unit, const std::string& file, WordBuffer record) = 0;
  /// Syncs the file after its queued records, and reports the progress `kept` to the coordinator.
  virtual void commit(const std::string& unit, const std::string& file, std::optional<KeptWork> kept) = 0;
  /// Removes the unit's files, late enough for its result to be on disk by then.
  virtual void discard(const std::string& unit) = 0;
};

}  // namespace assay
