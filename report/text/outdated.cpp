#include "report/text/outdated.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/languages/languages.h"
#include "kernel/support/text.h"

namespace assay::report {

std::vector<std::string> suspected_misparses(const coordinator::Campaign& campaign,
                                             const coordinator::NamedJob& named) {
  if (campaign.format == storage::format_version) return {};
  std::vector<std::string> sentences;
  const auto add = [&](const std::string& sentence) {
    if (std::ranges::count(sentences, sentence) == 0) sentences.push_back(sentence);
  };
  for (const Source* file : named.job->sources()) {
    // Only the translation is stored, so whether it would be different today cannot be told.
    if (lower_case(file->name).ends_with(".docx"))
      add(fmt::format("{} was read without its styles and symbols, so the results may be of another model",
                      file->name));
    try {
      languages::check_no_ignored_content(*file);
    } catch (const InputError& error) {
      add(fmt::format("a part of {} was passed over, so the results are of another model ({})", file->name,
                      error.diagnostics().front().message));
    }
  }
  return sentences;
}

std::vector<std::string> suspected_misparses(const coordinator::Campaign& campaign) {
  std::vector<std::string> sentences;
  for (const coordinator::NamedJob& named : campaign.jobs) {
    for (const std::string& sentence : suspected_misparses(campaign, named))
      sentences.push_back(named.name.empty() ? sentence : fmt::format("job {}: {}", named.name, sentence));
  }
  return sentences;
}

std::vector<std::string> why_outdated(const coordinator::Campaign& campaign) {
  std::vector<std::string> reasons = suspected_misparses(campaign);
  std::ranges::copy(campaign.outdated_reasons(), std::back_inserter(reasons));
  return reasons;
}

}  // namespace assay::report
