#include "cli/words/outdated.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/words/job_kinds.h"
#include "kernel/base/text.h"
#include "kernel/languages/languages.h"

namespace assay::cli {

std::vector<std::string> misreadings_of(const coordinator::Campaign& campaign,
                                        const coordinator::NamedJob& named) {
  if (campaign.format == storage::format_version) return {};
  std::vector<std::string> sentences;
  const auto add = [&](const std::string& sentence) {
    if (std::ranges::count(sentences, sentence) == 0) sentences.push_back(sentence);
  };
  for (const Source* file : sources_of(named)) {
    // Only the translation is stored, so whether it would be different today cannot be told.
    if (lower_case(file->name).ends_with(".docx"))
      add(fmt::format("{} was read without its styles and symbols, so the results may be of another model",
                      file->name));
    try {
      languages::check_is_read_whole(*file);
    } catch (const InputError& error) {
      add(fmt::format("a part of {} was passed over, so the results are of another model ({})", file->name,
                      error.diagnostics().front().message));
    }
  }
  return sentences;
}

std::vector<std::string> misreadings_of(const coordinator::Campaign& campaign) {
  std::vector<std::string> sentences;
  for (const coordinator::NamedJob& named : campaign.jobs) {
    for (const std::string& sentence : misreadings_of(campaign, named))
      sentences.push_back(named.name.empty() ? sentence : fmt::format("job {}: {}", named.name, sentence));
  }
  return sentences;
}

std::vector<std::string> why_outdated(const coordinator::Campaign& campaign) {
  std::vector<std::string> reasons = misreadings_of(campaign);
  std::ranges::copy(campaign.outdated(), std::back_inserter(reasons));
  return reasons;
}

}  // namespace assay::cli
