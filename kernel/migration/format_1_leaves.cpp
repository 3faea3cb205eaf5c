// Opens a verify or argue job of format 1, and finds its outdated leaves. A leaf is one task of a proof: see
// verify/jobs/leaf_job.h.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "kernel/migration/format_1.h"
#include "kernel/verify/jobs/leaf_job.h"

namespace assay::format_1 {
namespace {

/// Returns an empty text if the result is still valid.
std::string_view why_leaf_is_outdated(const verify::VerificationResult& result) {
  if (result.used_exact_reals) return "exact reals stood in for floating point";
  const bool has_caveat = result.engine != verify::EngineKind::Simulation &&
                          result.verdict != verify::VerificationVerdict::Unknown && !result.witness &&
                          !result.message.empty();
  return has_caveat ? "no run was shown to meet the assumptions" : "";
}

class LeafMigration final : public JobMigration {
 public:
  explicit LeafMigration(verify::LeafJob& job) : job_(job) {
    job_.set_defers_quick_checks(true);  // The journal numbers its streams without the quick checks.
  }

  std::vector<std::string> outdated_reasons() const override {
    constexpr std::size_t max_named = 5;
    std::vector<std::string> sentences;
    for (const auto& [reason, requested] : outdated_leaves()) {
      std::set<std::string_view> owners;
      for (const Obligation* obligation : requested)
        owners.insert(job_.obligations().tasks()[obligation->leaf.task].owner);
      const auto end =
          std::next(owners.begin(), static_cast<std::ptrdiff_t>(std::min(owners.size(), max_named)));
      sentences.push_back(fmt::format(
          "{}{}: {}", fmt::join(owners.begin(), end, ", "),
          end != owners.end() ? fmt::format(" and {} more", owners.size() - max_named) : "", reason));
    }
    return sentences;
  }

  void finish() override {
    std::set<verify::LeafKey> outdated;
    for (const auto& [reason, requested] : outdated_leaves()) {
      for (const Obligation* obligation : requested) outdated.insert(obligation->key);
    }
    // For the leaves of earlier versions of the job, only the results are known. They cannot be examined, so
    // they are discarded if any current leaf is outdated.
    job_.forget_results_if([&](const verify::LeafKey& key, const verify::VerificationResult& result) {
      return outdated.contains(key) || !why_leaf_is_outdated(result).empty() ||
             (!outdated.empty() && !job_.obligations().is_requested(key));
    });
    job_.set_defers_quick_checks(false);
  }

 private:
  using Obligation = verify::ObligationCache::PendingObligation;

  /// The requested leaves that are outdated, grouped by the reason.
  std::map<std::string_view, std::vector<const Obligation*>> outdated_leaves() const {
    const verify::ObligationCache& obligations = job_.obligations();
    std::map<std::string_view, std::vector<const Obligation*>> by_reason;
    std::map<verify::TaskId, bool> has_adaptive_integration;
    for (const Obligation& obligation : obligations.requests()) {
      const verify::TaskEntry& task = obligations.tasks()[obligation.leaf.task];
      if (task.is_quick_check)
        by_reason["a claim that is taken on trust was not tried"].push_back(&obligation);
      if (!obligations.is_done(obligation.key)) continue;
      const auto [adaptive, is_new] = has_adaptive_integration.try_emplace(obligation.leaf.task);
      if (is_new) adaptive->second = task.has_adaptive_integration();
      const std::string_view reason = adaptive->second
                                          ? "flows had no error control, or the horizon cut a bound short"
                                          : why_leaf_is_outdated(obligations.results().at(obligation.key));
      if (!reason.empty()) by_reason[reason].push_back(&obligation);
    }
    return by_reason;
  }

  verify::LeafJob& job_;
};

}  // namespace

OpenedJob open_leaf_job(const std::string& kind, std::vector<Table> tables) {
  std::unique_ptr<Job> job = restore_job(kind, std::move(tables));
  auto migration = std::make_unique<LeafMigration>(dynamic_cast<verify::LeafJob&>(*job));
  return {std::move(job), std::move(migration)};
}

}  // namespace assay::format_1
