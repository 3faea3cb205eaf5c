#pragma once

#include <atomic>
#include <functional>

#include "kernel/support/parallel/checkpoint_store.h"

/// Checkpoints a deterministic computation on one thread, by logging what its slow steps have done. After a
/// restart the computation runs again from its beginning, and takes the effects of those steps from the log.
namespace assay::statespace {

class ReplayLog {
 public:
  /// Makes a log that stores nothing, so every step is computed.
  ReplayLog();
  /// `store` may be null. A step that ends after `cancelled` is set is not logged, because it may have been
  /// cut short.
  ReplayLog(CheckpointStore* store, const std::string& unit, const std::atomic<bool>& cancelled);
  ~ReplayLog();

  /// Calls `compute`, which writes a record of its effects. If an earlier start has done that, it calls
  /// `replay` with the record instead. Steps must not be nested.
  void step(const std::function<void(WordBuffer&)>& compute, const std::function<void(WordReader&)>& replay);
  /// Like `step`, for a computation whose only effect is on these variables. They must be trivially copyable,
  /// or vectors of such values.
  void step_changing(const std::function<void()>& compute, auto&... variables) {
    step(
        [&](WordBuffer& record) {
          compute();
          (record.put(variables), ...);
        },
        [&](WordReader& record) {
          ((variables = record.get<std::remove_reference_t<decltype(variables)>>()), ...);
        });
  }
  /// Call this once the computation has its result.
  void discard();

 private:
  struct Storage;

  std::unique_ptr<Storage> storage_;
};

}  // namespace assay::statespace
