#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/support/parallel/word_buffer.h"
#include "kernel/support/stopwatch.h"

namespace assay {

/// How far a checkpoint has come. The measure is the computation's own, and only has to grow.
struct KeptWork {
  std::string name;  ///< Of the computation.
  std::uint64_t amount = 0;
};

/// Where a worker keeps the progress of units that take long: files of records, which only grow. They belong
/// to a unit, whose name must identify all that its result depends on. A checkpoint only saves time, so a
/// file that is missing or cut short is no error. Any number of threads may use the store.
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

  /// Whether a computation should write a checkpoint, this long after its start or its last one.
  virtual bool is_due(Seconds elapsed) const = 0;
  /// The record is written in the background. This waits only if too many bytes are queued.
  virtual void append(const std::string& unit, const std::string& file, WordBuffer record) = 0;
  /// Syncs the file after its queued records, and tells the coordinator of `kept`.
  virtual void commit(const std::string& unit, const std::string& file, std::optional<KeptWork> kept) = 0;
  /// Removes the unit's files, late enough for its result to be on disk by then.
  virtual void discard(const std::string& unit) = 0;
};

}  // namespace assay
