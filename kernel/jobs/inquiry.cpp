#include "kernel/jobs/inquiry.h"

#include <limits>
#include <span>

#include "kernel/base/errors.h"

namespace assay::jobs {
namespace {

template <class T>
void append(std::vector<T>& to, const std::vector<T>& from, std::uint64_t first, std::uint64_t count) {
  if (from.empty()) return;
  ensure(first <= from.size() && count <= from.size() - first, "a result lacks some of its runs");
  const std::span<const T> part = std::span(from).subspan(first, count);
  to.insert(to.end(), part.begin(), part.end());
}

stats::Estimate unless_meaningless(stats::Estimate estimate, const Inquiry& inquiry) {
  if (is_estimate_meaningless(inquiry.plan, inquiry.tally.evidence))
    estimate.value = estimate.standard_error = NAN;
  return estimate;
}

}  // namespace

std::optional<std::uint64_t> Inquiry::absorb(UnitRange runs, const Yield& yield) {
  std::uint64_t end = runs.first;
  for (const Tally& segment : yield.segments) {
    const std::uint64_t begin = end;
    end += segment.runs();
    if (!is_open() || end <= tally.runs()) continue;
    const std::uint64_t look = plan.next_look(begin);
    ensure(begin == tally.runs() && end <= look, "a batch was cut in the wrong places");
    if (const auto run = segment.first_run(sim::Verdict::Error)) return run;

    if (begin == plan.fixed_runs) plan.fixed_bounds = estimate_mean(plan, tally.evidence).bounds;
    tally.add(segment);
    append(verdicts, yield.verdicts, begin - runs.first, segment.runs());
    append(rewards, yield.rewards, begin - runs.first, segment.runs());
    if (end != look) continue;
    if (is_milestone(end)) history.push_back(milestone());
    standing = stats::standing(plan, tally.evidence);
  }
  return std::nullopt;
}

void Inquiry::aim_at(const stats::Quantity& quantity) {
  is_planned = true;
  if (quantity == plan.quantity && quantity.is_proportion())
    return;  // The initial plan already fits, and finding its number of runs again would be slow.
  plan.quantity = quantity;
  plan.fixed_runs = make_plan(plan.goal, quantity).fixed_runs;
}

void Inquiry::fail(std::string message, std::optional<std::uint64_t> run) {
  *this = {.is_planned = true,
           .plan = plan,
           .error = std::move(message),
           .tuning = std::move(tuning),
           .counts_triggers = counts_triggers};
  plan.fixed_bounds.reset();
  tally.first_runs.at(static_cast<std::size_t>(sim::Verdict::Error)) = run.value_or(Tally::no_run);
}

void Inquiry::extend(const stats::Precision& precision) {
  plan.extension = precision;
  if (standing != stats::Standing::Sampling) standing = stats::standing(plan, tally.evidence);
}

std::optional<stats::Estimate> Inquiry::sampled_estimate() const {
  if (!plan.quantity.is_complement && plan.quantity.optimum == Optimum::None) return std::nullopt;
  return unless_meaningless(estimate_mean(plan, tally.evidence), *this);
}

std::vector<std::string> Inquiry::warnings() const {
  if (tally.runs() == 0) return {};
  std::vector<std::string> all = tuning ? tuning->warnings : std::vector<std::string>{};
  if (is_contradicted(plan, tally.evidence))
    all.emplace_back(
        "plain runs contradict the faster method, so this is their result; without --rare they get all the "
        "time");
  else if (plan.quantity.is_weighted() && is_dominated(tally.evidence))
    all.emplace_back(
        "one sample holds over a tenth of the sum, so the estimate may well be too low; make more");
  if (plan.quantity.sampling == stats::Sampling::Batches && tally.runs() > 1 &&
      tally.evidence.lowest_sample().deviation == 0)
    all.emplace_back(
        "all runs have the same average; what is too rare or too slow for them to meet is left out");
  if (!plan.goal.quantiles.empty() && !plan.quantity.has_distribution)
    all.emplace_back(
        "it has no distribution; only plain runs of a reward, or of one F, U or G from time 0, give one");
  if (plan.goal.indifference && plan.quantity.threshold && !plan.uses_sprt())
    all.emplace_back("--indifference is only for plain runs of a probability, and has no effect here");
  return all;
}

Milestone Inquiry::milestone() const {
  return {tally.evidence.counts, plan.quantity.is_proportion() ? std::numeric_limits<double>::quiet_NaN()
                                                               : tally.evidence.lowest_sample().mean};
}

stats::Estimate Inquiry::estimate() const {
  return unless_meaningless(stats::estimate(plan, tally.evidence), *this);
}

stats::Distribution Inquiry::distribution() const {
  const bool is_time_cut = !plan.quantity.is_reward && judged && judged->is_cut;
  return stats::distribution(plan, tally.evidence, is_time_cut ? std::optional(judged->last) : std::nullopt);
}

}  // namespace assay::jobs
