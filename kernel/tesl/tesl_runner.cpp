#include <algorithm>

#include "kernel/tesl/serialization.h"
#include "kernel/tesl/tesl_job.h"

namespace assay::tesl {
namespace {

class TeslRunner final : public JobRunner {
 public:
  explicit TeslRunner(const TeslRequest& request) : script_(request.parse()) {}

  void prepare(WorkStreamId, ByteView) override {}

  /// Returns an empty result if it runs out of memory.
  Bytes run(UnitRange units, ByteView payload, const WorkerContext& context) override {
    VarintReader in(text_of(payload));
    const auto phase = deserialize<TeslPhase>(in);
    if (phase == TeslPhase::Solve) {
      std::string memory;
      VarintWriter(memory).varint(context.memory);
      return bytes_of(memory);
    }
    set_constraints(deserialize<ConstraintSet>(in), context.team.size());
    const auto expansion = deserialize<ExpansionRequest>(in);
    const std::uint64_t memory = std::min(in.varint(), context.memory / 2) / context.team.size();
    std::vector<std::vector<std::string_view>> inputs(units.count);
    for (auto& input : inputs) input = deserialize<std::vector<std::string_view>>(in);

    std::vector<std::string> results(units.count);
    std::atomic<std::size_t> next{0};
    std::atomic<bool> is_exhausted{false};
    context.team.run([&](unsigned thread) {
      const StopScope scope([&] { return context.cancelled || is_exhausted; });
      for (std::size_t i = next++; i < results.size() && !is_exhausted && !context.cancelled; i = next++) {
        VarintWriter out(results[i]);
        const auto shard = static_cast<std::uint32_t>(units.first + i);
        try {
          if (phase == TeslPhase::Merge) serialize(out, merge_shard(inputs[i], expansion.keeps_all_edges));
          if (phase == TeslPhase::Expand)
            serialize(out, expanders_[thread]->expand(expansion, shard, inputs[i].front(), memory));
        } catch (const std::bad_alloc&) {
          is_exhausted = true;
        } catch (const SolverStopped&) {
          is_exhausted = true;
        }
      }
    });
    Bytes joined;
    if (is_exhausted) {
      expanders_.clear();  // Their caches may be inconsistent.
      return joined;
    }
    for (const std::string& result : results) joined.insert(joined.end(), result.begin(), result.end());
    return joined;
  }

 private:
  /// Expanders cache what they compute, so they are replaced only when the constraints change.
  void set_constraints(const ConstraintSet& constraints, unsigned threads) {
    std::string encoded;
    VarintWriter out(encoded);
    serialize(out, constraints);
    if (encoded == encoded_constraints_ && expanders_.size() == threads) return;
    encoded_constraints_ = encoded;
    const auto model = std::make_shared<const TeslModel>(script_, constraints);
    expanders_.resize(threads);
    for (auto& expander : expanders_) expander = std::make_unique<ShardExpander>(model);
  }

  TeslScript script_;
  std::string encoded_constraints_;
  std::vector<std::unique_ptr<ShardExpander>> expanders_;  // One for each thread.
};

}  // namespace

std::unique_ptr<JobRunner> TeslJob::make_runner(ByteView description) {
  return std::make_unique<TeslRunner>(decode_tesl_request(text_of(description)));
}

}  // namespace assay::tesl
