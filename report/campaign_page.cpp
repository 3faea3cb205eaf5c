#include "report/campaign_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "kernel/support/shell.h"
#include "report/html/plots.h"
#include "report/presenters.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

using coordinator::Campaign;
using coordinator::NamedJob;

/// Once the page has this size, each further job gets only one line, so that a browser can still open it.
constexpr std::size_t max_page_bytes = 50'000'000;

std::string caption_of(const NamedJob& named) {
  const std::string what = fmt::format("{} {}", named.job->kind(), named.job->sources().front()->name);
  return named.name.empty() ? what : fmt::format("{}: {}", named.name, what);
}

Html list_jobs(const Campaign& campaign, const std::string& file) {
  Html links;
  Html sections;
  for (std::size_t i = 0; i < campaign.jobs.size(); ++i) {
    const NamedJob& named = campaign.jobs[i];
    links += html("<a href=\"#job-{}\">{}</a>\n", std::to_string(i), named.name);
    sections += html("<h2 id=\"job-{}\">{}</h2>\n", std::to_string(i), caption_of(named));
    if (sections.markup().size() > max_page_bytes) {
      sections += paragraph("The page has no room for this job; --csv and --json have its results.");
      continue;
    }
    sections += presenter_of(named)->page_section(simulate_command(named, file));
  }
  return campaign.jobs.size() > 1 ? html("<nav>{}</nav>\n{}", links, sections) : sections;
}

Html describe_ranks(const Campaign& campaign) {
  const std::vector<TextRow> rows = rank_rows(campaign);
  std::vector<double> throughputs(campaign.workers.size());
  std::ranges::transform(campaign.workers, throughputs.begin(), &coordinator::WorkerRecord::throughput);
  return html("<h2>Ranks</h2>\n") +
         paragraph(fmt::format(
             "The work that is stored took {} of processor time. The ranks are those of the last start.",
             format_duration(Seconds{campaign.timing.cpu_seconds}))) +
         (throughputs.size() > 1
              ? figure(plot_bars(rows.front().back(), "rank", throughputs), "While each was at work.")
              : Html()) +
         table(rows);
}

/// Returns the campaign's command, with --seed added if the seed matters and was chosen at random.
std::string seeded_command(const Campaign& campaign) {
  const bool draws = std::ranges::any_of(campaign.jobs, [](const NamedJob& named) {
    return presenter_of(named)->reproduction_options().depends_on_seed;
  });
  const bool names_seed = (campaign.command + ' ').find(" --seed ") != std::string::npos ||
                          campaign.command.find(" --seed=") != std::string::npos;
  return draws && !names_seed ? fmt::format("{} --seed {}", campaign.command, campaign.seed)
                              : campaign.command;
}

Html describe_reproduction(const Campaign& campaign, const std::string& file) {
  std::string commands = seeded_command(campaign) + '\n';
  std::set<std::pair<std::string_view, std::string_view>> listed;
  Html inputs = campaign.file ? source_listing(*campaign.file) : Html();
  Html budgets;
  for (const NamedJob& named : campaign.jobs) {
    const ReproductionOptions options = presenter_of(named)->reproduction_options();
    if (!options.extension.empty())
      commands += fmt::format("assay resume {}{}{}\n", shell_quote(file),
                              named.name.empty() ? "" : " --job " + named.name, options.extension);
    if (!options.budget.empty())
      budgets += html("<p>The last budget{} was<code>{}</code>.</p>\n",
                      named.name.empty() ? "" : " of " + named.name, options.budget);
    for (const Source* source : named.job->sources()) {
      if (!listed.emplace(source->name, source->text).second || inputs.markup().size() > max_page_bytes)
        continue;
      inputs += source_listing(*source);
    }
  }
  return html("<h2>To reproduce it</h2>\n<pre>{}</pre>\n", commands) + budgets +
         paragraph(fmt::format("Run this where there is no result file of that name, or that is resumed. The "
                               "campaign's seed is {}. "
                               "Finished results depend on it and on the inputs, and not on the ranks, the "
                               "threads or any interruption. Only what a search "
                               "leaves open may depend on its budget and on the machine.",
                               campaign.seed)) +
         subsection("Inputs, as the result file holds them", inputs);
}

}  // namespace

std::string campaign_page(const Campaign& campaign, const campaign::CampaignStatus& campaign_status,
                          const std::string& file) {
  Html body = definition_list(status_rows(campaign, campaign_status, file));
  if (campaign.state == coordinator::CampaignState::Failed) {
    body += html("<p class=notice>This campaign has failed, and is not finished.</p>\n");
  } else if (campaign.state != coordinator::CampaignState::Complete) {
    body += html(
        "<p class=notice>This campaign is not finished. Its sound intervals and its verdicts hold as they "
        "stand, and more work may settle what is open.</p>\n");
  }
  return page(file, body + list_jobs(campaign, file) + describe_ranks(campaign) +
                        describe_reproduction(campaign, file));
}

}  // namespace assay::report
