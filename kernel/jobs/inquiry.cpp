#include "kernel/jobs/inquiry.h"

#include <span>

#include "kernel/base/errors.h"

namespace assay::jobs {
namespace {

template <class T>
void append(std::vector<T>& to, const std::vector<T>& from, std::uint64_t first, std::uint64_t count) {
  if (from.empty()) return;
  const std::span<const T> part = std::span(from).subspan(first, count);
  to.insert(to.end(), part.begin(), part.end());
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

    if (begin == plan.fixed_runs) plan.fixed_bounds = estimate().bounds;
    tally.add(segment);
    append(verdicts, yield.verdicts, begin - runs.first, segment.runs());
    append(rewards, yield.rewards, begin - runs.first, segment.runs());
    if (end != look) continue;
    if (is_milestone(end)) history.push_back(tally.evidence.counts);
    standing = stats::standing(plan, tally.evidence);
  }
  return std::nullopt;
}

void Inquiry::fail(std::string message, std::optional<std::uint64_t> run) {
  *this = {.is_planned = true, .plan = plan, .error = std::move(message)};
  plan.fixed_bounds.reset();
  tally.first_runs.at(static_cast<std::size_t>(sim::Verdict::Error)) = run.value_or(Tally::no_run);
}

void Inquiry::extend(const stats::Precision& precision) {
  plan.extension = precision;
  if (standing != stats::Standing::Sampling) standing = stats::standing(plan, tally.evidence);
}

stats::Estimate Inquiry::estimate() const { return stats::estimate(plan, tally.evidence); }

}  // namespace assay::jobs
