#include "cli/answer.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/check_text.h"
#include "cli/check_troubles.h"
#include "kernel/base/shell.h"

namespace assay::cli {
namespace {

constexpr std::size_t long_table = 60;

}  // namespace

const coordinator::NamedJob& find_job(const Campaign& campaign, const std::optional<std::string>& name) {
  if (!name && campaign.jobs.size() == 1) return campaign.jobs.front();
  std::vector<std::string> names;
  for (const coordinator::NamedJob& named : campaign.jobs) {
    if (named.name == name) return named;
    names.push_back(named.name);
  }
  reject(name ? fmt::format("this campaign has no job '{}'", *name) : "this campaign has several jobs",
         names.front().empty() ? "it was not made from a campaign file: leave out --job"
                               : fmt::format("--job takes {}", fmt::join(names, ", ")));
}

std::string describe_results(const Campaign& campaign, bool is_stored) {
  std::string text;
  for (const coordinator::NamedJob& named : campaign.jobs) {
    if (!text.empty()) text += '\n';
    if (!named.name.empty()) text += fmt::format("Job {}: ", named.name);
    text += describe_results(as_check(named), is_stored ? long_table : SIZE_MAX);
  }
  return text;
}

void tell_troubles(const Campaign& campaign, const std::optional<std::string>& result_file) {
  for (const coordinator::NamedJob& named : campaign.jobs) {
    std::optional<std::string> simulate;
    if (result_file)
      simulate = fmt::format("assay simulate {}{}{}", shell_word(*result_file),
                             named.name.empty() ? "" : " --job ", named.name);
    tell(describe_troubles(as_check(named), simulate));
  }
}

void tell_misgivings(const Campaign& campaign) {
  for (const coordinator::NamedJob& named : campaign.jobs) tell(describe_misgivings(as_check(named)));
}

bool has_errors(const Campaign& campaign) {
  return std::ranges::any_of(campaign.jobs, [](const coordinator::NamedJob& named) {
    return std::ranges::any_of(as_check(named).inquiries(),
                               [](const jobs::Inquiry& inquiry) { return !inquiry.error.empty(); });
  });
}

Exit exit_status(const Campaign& campaign) {
  using coordinator::State;
  if (campaign.state != State::Complete && campaign.state != State::Failed) return Exit::Interrupted;
  if (has_errors(campaign)) return Exit::BadInput;
  if (campaign.state == State::Failed) return Exit::MachineFailed;
  const bool has_faults = std::ranges::any_of(
      campaign.jobs, [](const auto& named) { return as_check(named).has_unforeseen_faults(); });
  return has_faults ? Exit::Violated : Exit::Done;
}

}  // namespace assay::cli
