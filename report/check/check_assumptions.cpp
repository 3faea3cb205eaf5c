#include "report/check/check_assumptions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "kernel/support/text.h"

namespace assay::report {
namespace {

/// Groups subjects by statement, so that each statement is printed once with all its subjects.
class GroupedLines {
 public:
  void add(const std::string& subject, const std::string& statement) {
    auto group = std::ranges::find(groups_, statement, &Group::statement);
    if (group == groups_.end()) group = groups_.insert(group, {statement});
    group->subjects.push_back(printable(subject));
  }

  std::string with_heading(std::string_view heading) const {
    std::string text = groups_.empty() ? "" : fmt::format("{}:\n", heading);
    for (const auto& [statement, subjects] : groups_) {
      const std::size_t shown = std::min(subjects.size(), max_subjects);
      text += fmt::format("  {}{}: {}.\n", fmt::join(std::span(subjects).first(shown), ", "),
                          shown < subjects.size() ? fmt::format(" and {} more", subjects.size() - shown) : "",
                          statement);
    }
    return text;
  }

 private:
  static constexpr std::size_t max_subjects = 12;

  struct Group {
    std::string statement;
    std::vector<std::string> subjects;
  };

  std::vector<Group> groups_;
};

std::string format_relevant_steps(const logic::RelevantSteps& relevant, std::uint32_t horizon,
                                  const std::optional<ir::Period>& tick) {
  if (std::isinf(relevant.last)) return "as many as its bound on a reward allows, whatever the horizon";
  const std::string steps = fmt::format("steps 0 to {:.0f}{}", relevant.last,
                                        tick ? fmt::format(" ({} s)", tick->seconds(relevant.last)) : "");
  if (!relevant.is_truncated) return steps + ", by its own bounds and whatever the horizon";
  if (relevant.last == horizon)
    return steps + "; the horizon ends what has no bound there, and nothing later counts";
  return fmt::format(
      "{}; the horizon ends what has no bound at step {}, and written bounds go on from there, with what is "
      "inside them",
      steps, horizon);
}

}  // namespace

std::string describe_relevant_steps(const smc::CheckJob& job) {
  const smc::QuerySet& subject = job.query_set();
  const logic::Horizon longest = subject.horizons().back();
  std::map<std::size_t, logic::RelevantSteps> farthest;  // The key is the property's index.
  for (std::size_t query = 0; query < subject.query_count(); ++query) {
    const std::optional<logic::RelevantSteps>& relevant = job.query_states()[query].relevant_steps;
    if (!relevant || subject.horizon(query) != longest || job.is_outdated(query)) continue;
    logic::RelevantSteps& known = farthest[query % subject.properties().size()];
    if (relevant->last >= known.last) known = *relevant;
  }
  if (farthest.empty()) return {};
  const std::optional<ir::Period> tick = subject.is_sweep() ? std::nullopt : subject.common_tick();
  GroupedLines lines;
  for (const auto& [property, relevant] : farthest)
    lines.add(subject.property(property).label(), format_relevant_steps(relevant, *longest, tick));
  return lines.with_heading(fmt::format("Judged in each run{}{}",
                                        subject.horizons().size() > 1 ? " at the longest horizon" : "",
                                        subject.is_sweep() ? ", at most" : ""));
}

std::string describe_assumed_distributions(const smc::QuerySet& query_set) {
  GroupedLines lines;
  for (const auto& [of, distribution] : query_set.assumed_distributions()) lines.add(of, distribution);
  return lines.with_heading("The model gives these no distribution, so the results assume one");
}

}  // namespace assay::report
