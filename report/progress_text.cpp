// The part of campaign_report.h that makes the text of the progress line.

#include <algorithm>

#include "report/campaign_report.h"
#include "report/presenters.h"

namespace assay::report {

using coordinator::NamedJob;

ProgressText::ProgressText(const coordinator::Campaign& campaign, std::optional<Seconds> time_limit)
    : campaign_(campaign), time_limit_(time_limit) {
  for (const NamedJob& named : campaign.jobs) done_at_start_.push_back(named.job->progress().done);
}

const NamedJob* ProgressText::current_job() const {
  const auto current = std::ranges::find_if(
      campaign_.jobs, [](const NamedJob& named) { return presenter_of(named)->has_work_left(); });
  return current != campaign_.jobs.end() ? &*current : nullptr;
}

ProgressSnapshot ProgressText::take_snapshot(const NamedJob& current, Seconds elapsed) const {
  ProgressSnapshot snapshot{current.name, {.expected = 0}, 0, elapsed, time_limit_};
  JobProgress& all = snapshot.progress;
  for (std::size_t i = 0; i < campaign_.jobs.size(); ++i) {
    const Job& job = *campaign_.jobs[i].job;
    if (job.traits().progress_unit != current.job->traits().progress_unit) continue;
    const JobProgress one = job.progress();
    all.done += one.done;
    all.expected = all.expected && one.expected ? std::optional(*all.expected + *one.expected) : std::nullopt;
    snapshot.done_at_start += done_at_start_[i];
  }
  return snapshot;
}

std::string ProgressText::format_line(Seconds elapsed) const {
  const NamedJob* current = current_job();
  return current != nullptr ? presenter_of(*current)->format_progress(take_snapshot(*current, elapsed))
                            : "finishing";
}

/// The first units include the compile time, so the rate is measured only after some have finished.
std::optional<std::string> ProgressText::check_time_left(Seconds elapsed) {
  const NamedJob* current = has_warned_ ? nullptr : current_job();
  if (current == nullptr) return std::nullopt;
  const ProgressSnapshot snapshot = take_snapshot(*current, elapsed);
  const auto& [done, expected] = snapshot.progress;
  if (!expected || done == snapshot.done_at_start) return std::nullopt;
  const ProgressUnit unit = current->job->traits().progress_unit;
  if (!baseline_ || baseline_->unit != unit) baseline_ = {unit, elapsed, done};
  const Seconds measured = elapsed - baseline_->elapsed;
  if (measured < Seconds{1} || done <= baseline_->done) return std::nullopt;
  const Seconds left =
      measured * (*expected - static_cast<double>(done)) / static_cast<double>(done - baseline_->done);
  if (left < std::chrono::days(1)) return std::nullopt;
  std::optional<std::string> warning = presenter_of(*current)->warn_of_long_wait(*expected, left);
  has_warned_ = warning.has_value();
  return warning;
}

}  // namespace assay::report
