#include "kernel/support/checksum.h"
#include "kernel/tesl/serialization.h"
#include "kernel/tesl/tesl_job.h"

// The worker's side of a TeslJob (tesl_job.h). An empty payload only asks for the worker's memory. Any other
// is a WideLevelRequest, for which the workers of the lease together compute the next *level*: the set of the
// solver's states after one more step. A level is *wide* if it has so many states that this is worthwhile.

namespace assay::tesl {
namespace {

class TeslRunner final : public JobRunner {
 public:
  explicit TeslRunner(const TeslRequest& request)
      : script_(request.parse()), maker_(script_, digest(request.file.text)) {}

  void prepare(WorkStreamId, ByteView) override {}

  /// Returns an empty result if it runs out of memory.
  Bytes run(UnitRange, ByteView payload, const WorkerContext& context) override try {
    if (payload.empty()) return bytes_of(serialized(context.memory));
    VarintReader in(text_of(payload));
    auto request = deserialize<WideLevelRequest>(in);
    request.memory = std::min(request.memory, context.memory / 2);
    statespace::ShardExchange exchange(statespace::max_shard_count, context.group.communicator, &context.team,
                                       context.cancelled);
    return bytes_of(maker_.make(request, exchange, context.group.checkpoints, context.cancelled));
  } catch (const statespace::GroupOutOfMemory&) {
    return {};
  } catch (const GroupCancelled&) {
    return {};
  }

 private:
  TeslScript script_;
  WideLevelMaker maker_;
};

}  // namespace

std::unique_ptr<JobRunner> TeslJob::make_runner(ByteView description) {
  return std::make_unique<TeslRunner>(decode_tesl_request(text_of(description)));
}

}  // namespace assay::tesl
