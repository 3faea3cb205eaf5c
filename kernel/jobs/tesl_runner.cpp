#include <algorithm>

#include "kernel/jobs/tesl_job.h"

namespace assay::jobs {
namespace {

class TeslRunner final : public Runner {
 public:
  explicit TeslRunner(const TeslRequest& request) : script_(request.parse()) {}

  void prepare(StrandId, ByteView) override {}

  /// Returns an empty result if it runs out of memory.
  Bytes run(UnitRange units, ByteView payload, const Means& means) override {
    tesl::Reader in(text_of(payload));
    const auto phase = static_cast<TeslPhase>(in.count());
    if (phase == TeslPhase::Solve) {
      std::string memory;
      tesl::Writer(memory).count(means.memory);
      return bytes_of(memory);
    }
    adopt(read_recipe(in), means.team.size());
    const tesl::Order order = read_order(in);
    const std::uint64_t memory = std::min(in.count(), means.memory / 2) / means.team.size();
    std::vector<std::vector<std::string_view>> inputs(units.count);
    for (auto& input : inputs) input = read_list(in, [&] { return in.text(); });

    std::vector<std::string> results(units.count);
    std::atomic<std::size_t> next{0};
    std::atomic<bool> is_exhausted{false};
    means.team.run([&](unsigned thread) {
      const tesl::StopScope scope([&] { return means.cancelled || is_exhausted; });
      for (std::size_t i = next++; i < results.size() && !is_exhausted && !means.cancelled; i = next++) {
        tesl::Writer out(results[i]);
        const auto shard = static_cast<std::uint32_t>(units.first + i);
        try {
          if (phase == TeslPhase::Merge) write(out, tesl::merge(inputs[i], order.keeps_all_edges));
          if (phase == TeslPhase::Expand)
            write(out, expanders_[thread]->expand(order, shard, inputs[i].front(), memory));
        } catch (const std::bad_alloc&) {
          is_exhausted = true;
        } catch (const tesl::Stopped&) {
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
  void adopt(const tesl::Recipe& recipe, unsigned threads) {
    std::string spelt;
    tesl::Writer out(spelt);
    write(out, recipe);
    if (spelt == recipe_ && expanders_.size() == threads) return;
    recipe_ = spelt;
    const auto model = std::make_shared<const tesl::Model>(script_, recipe);
    expanders_.resize(threads);
    for (auto& expander : expanders_) expander = std::make_unique<tesl::Expander>(model);
  }

  tesl::Script script_;
  std::string recipe_;
  std::vector<std::unique_ptr<tesl::Expander>> expanders_;  // One for each thread.
};

}  // namespace

std::unique_ptr<Runner> TeslJob::make_runner(ByteView description) {
  return std::make_unique<TeslRunner>(decode_tesl_request(text_of(description)));
}

}  // namespace assay::jobs
