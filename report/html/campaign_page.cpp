#include "report/html/campaign_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "kernel/support/shell.h"
#include "report/html/plots.h"
#include "report/html/sections.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

using coordinator::Campaign;
using coordinator::NamedJob;

/// The jobs after a page has come to this size get a line, so that a browser still opens it.
constexpr std::size_t max_page_bytes = 50'000'000;

std::string caption_of(const NamedJob& named) {
  const std::string what = fmt::format("{} {}", named.job->kind(), files_of(named).front());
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
    sections += visit_job(
        named, [&](const smc::CheckJob& job) { return job_section(job, simulate_command(named, file)); },
        [](const auto& job) { return job_section(job); });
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
             to_string(Seconds{campaign.timing.cpu_seconds}))) +
         (throughputs.size() > 1
              ? figure(plot_bars(rows.front().back(), "rank", throughputs), "While each was at work.")
              : Html()) +
         table(rows);
}

/// With the seed that was drawn for it, if it named none.
std::string seeded_command(const Campaign& campaign) {
  const bool draws = std::ranges::any_of(campaign.jobs, job_as<smc::CheckJob>) ||
                     std::ranges::any_of(campaign.jobs, job_as<verify::ArgueJob>);
  const bool names_seed = (campaign.command + ' ').find(" --seed ") != std::string::npos ||
                          campaign.command.find(" --seed=") != std::string::npos;
  return draws && !names_seed ? fmt::format("{} --seed {}", campaign.command, campaign.seed)
                              : campaign.command;
}

/// The command that gave it a tighter goal later, if one did.
std::string extension_command(const NamedJob& named, const std::string& file) {
  const auto* job = job_as<smc::CheckJob>(named);
  if (job == nullptr || job->precision() == job->request().goal.precision) return {};
  const auto& [half_width, relative, runs] = job->precision();
  return fmt::format("assay resume {}{}{}{}{}\n", shell_quote(file),
                     named.name.empty() ? "" : " --job " + named.name,
                     half_width ? fmt::format(" --epsilon {}", *half_width) : "",
                     relative ? " --relative" : "", runs ? fmt::format(" --runs {}", *runs) : "");
}

/// A resumption may have replaced the budget of the first command.
Html describe_budget(const NamedJob& named) {
  const auto* job = job_as<verify::LeafJob>(named);
  if (job == nullptr) return {};
  const auto option = [](std::string_view flag, std::optional<std::uint64_t> value) {
    return value ? fmt::format(" {} {}", flag, *value) : "";
  };
  const auto& [memory, depth, runs] = job->limits();
  const std::string budget = option("--memory", memory) + option("--depth", depth) + option("--runs", runs);
  if (budget.empty()) return {};
  return html("<p>The last budget{} was<code>{}</code>.</p>\n", named.name.empty() ? "" : " of " + named.name,
              budget);
}

Html describe_reproduction(const Campaign& campaign, const std::string& file) {
  std::string commands = seeded_command(campaign) + '\n';
  std::set<std::pair<std::string_view, std::string_view>> listed;
  Html inputs = campaign.file ? source_listing(*campaign.file) : Html();
  Html budgets;
  for (const NamedJob& named : campaign.jobs) {
    commands += extension_command(named, file);
    budgets += describe_budget(named);
    for (const Source* source : sources_of(named)) {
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

std::string campaign_page(const Campaign& campaign, const CampaignStatus& campaign_status,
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
