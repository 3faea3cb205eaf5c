#include "cli/words/check_premises.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "kernel/base/text.h"

namespace assay::cli {
namespace {

/// Lines that each say one thing of several subjects.
class GroupedLines {
 public:
  void add(const std::string& subject, const std::string& statement) {
    auto group = std::ranges::find(groups_, statement, &Group::statement);
    if (group == groups_.end()) group = groups_.insert(group, {statement});
    group->subjects.push_back(printable(subject));
  }

  std::string under(std::string_view heading) const {
    std::string text = groups_.empty() ? "" : fmt::format("{}:\n", heading);
    for (const auto& [statement, subjects] : groups_) {
      const std::size_t shown = std::min(subjects.size(), most_subjects);
      text += fmt::format("  {}{}: {}.\n", fmt::join(std::span(subjects).first(shown), ", "),
                          shown < subjects.size() ? fmt::format(" and {} more", subjects.size() - shown) : "",
                          statement);
    }
    return text;
  }

 private:
  static constexpr std::size_t most_subjects = 12;

  struct Group {
    std::string statement;
    std::vector<std::string> subjects;
  };

  std::vector<Group> groups_;
};

std::string in_words(const logic::JudgedSteps& judged, std::uint32_t horizon,
                     const std::optional<ir::Period>& tick) {
  if (std::isinf(judged.last)) return "as many as its bound on a reward allows, whatever the horizon";
  const std::string steps = fmt::format("steps 0 to {:.0f}{}", judged.last,
                                        tick ? fmt::format(" ({} s)", tick->seconds(judged.last)) : "");
  if (!judged.is_cut) return steps + ", by its own bounds and whatever the horizon";
  if (judged.last == horizon)
    return steps + "; the horizon ends what has no bound there, and nothing later counts";
  return fmt::format(
      "{}; the horizon ends what has no bound at step {}, and written bounds go on from there, with what is "
      "inside them",
      steps, horizon);
}

}  // namespace

std::string describe_judged_steps(const jobs::CheckJob& job) {
  const jobs::CheckSubject& subject = job.subject();
  const logic::Horizon longest = subject.horizons().back();
  std::map<std::size_t, logic::JudgedSteps> farthest;  // By property.
  for (std::size_t question = 0; question < subject.question_count(); ++question) {
    const std::optional<logic::JudgedSteps>& judged = job.inquiries()[question].judged;
    if (!judged || subject.horizon(question) != longest || job.is_outdated(question)) continue;
    logic::JudgedSteps& known = farthest[question % subject.properties().size()];
    if (judged->last >= known.last) known = *judged;
  }
  if (farthest.empty()) return {};
  const std::optional<ir::Period> tick = subject.is_sweep() ? std::nullopt : subject.common_tick();
  GroupedLines lines;
  for (const auto& [property, judged] : farthest)
    lines.add(subject.property(property).label(), in_words(judged, *longest, tick));
  return lines.under(fmt::format("Judged in each run{}{}",
                                 subject.horizons().size() > 1 ? " at the longest horizon" : "",
                                 subject.is_sweep() ? ", at most" : ""));
}

std::string describe_assumed_distributions(const jobs::CheckSubject& subject) {
  GroupedLines lines;
  for (const auto& [of, distribution] : subject.assumed_distributions()) lines.add(of, distribution);
  return lines.under("The model gives these no distribution, so the results assume one");
}

}  // namespace assay::cli
