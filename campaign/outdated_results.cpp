#include "campaign/outdated_results.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/languages/languages.h"
#include "kernel/support/option.h"
#include "kernel/support/text.h"

namespace assay::campaign {

StringList suspected_misparses(const Campaign& campaign, const coordinator::NamedJob& named) {
  if (campaign.format == storage::format_version) return {};
  StringList sentences;
  const auto add = [&](const std::string& sentence) {
    if (std::ranges::count(sentences, sentence) == 0) sentences.push_back(sentence);
  };
  for (const Source* file : named.job->sources()) {
    // Only the translation is stored, so we cannot tell whether this release would translate it differently.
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

StringList suspected_misparses(const Campaign& campaign) {
  StringList sentences;
  for (const coordinator::NamedJob& named : campaign.jobs) {
    for (const std::string& sentence : suspected_misparses(campaign, named))
      sentences.push_back(named.name.empty() ? sentence : fmt::format("job {}: {}", named.name, sentence));
  }
  return sentences;
}

StringList why_outdated(const Campaign& campaign) {
  StringList reasons = suspected_misparses(campaign);
  std::ranges::copy(campaign.outdated_reasons(), std::back_inserter(reasons));
  return reasons;
}

void reject_suspected_misparses(const Campaign& campaign) {
  StringList notes = suspected_misparses(campaign);
  if (notes.empty()) return;
  notes.push_back("it was made by: " + campaign.command);
  throw InputError({{.message = "this campaign cannot go on from the model that is stored with it",
                     .hint = fmt::format("give its command again, without {}: with this file as {} it goes "
                                         "on if the model is read as it was, and with another it starts anew",
                                         Option::Force, Option::Out),
                     .notes = std::move(notes)}});
}

void discard_outdated_results(Campaign& campaign, MessageSink& messages) {
  for (const std::string& reason : campaign.outdated_reasons())
    messages.note("outdated, and so worked out again: " + reason);
  campaign.upgrade();
}

}  // namespace assay::campaign
