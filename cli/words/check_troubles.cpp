#include "cli/words/check_troubles.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/words/check_text.h"
#include "cli/words/figures.h"
#include "kernel/base/errors.h"
#include "kernel/base/shell.h"
#include "kernel/base/stopwatch.h"
#include "kernel/base/text.h"
#include "kernel/jobs/replay.h"
#include "kernel/languages/languages.h"

namespace assay::cli {
namespace {

using Questions = std::vector<std::size_t>;

constexpr std::size_t most_troubles = 5;
constexpr std::size_t most_violations = 30;
constexpr Seconds patience_when_stopped{0.15};

class Troubles {
 public:
  Troubles(const jobs::CheckJob& job, const std::optional<std::string>& simulate_file)
      : job_(job), subject_(job.subject()), findings_(job.findings()), simulate_file_(simulate_file) {}

  std::string describe() const {
    // Outside a sweep, one error ends all results, and is told once.
    const auto has_error = [&](std::size_t q) {
      const std::string& error = findings_[q].error;
      if (error.empty() || error == jobs::not_checked) return false;
      if (subject_.property(q).is_compound && !subject_.is_result(q)) return false;
      const bool is_of_a_term = subject_.property(q).is_compound &&
                                std::ranges::any_of(subject_.terms_of(q), [&](std::size_t term) {
                                  return !findings_[term].error.empty();
                                });
      return !is_of_a_term;
    };
    const auto is_capped = [&](std::size_t q) { return tally(q).capped() > 0; };
    const auto is_violated = [&](std::size_t q) {
      return subject_.property(q).should_hold && is_plain(q) && tally(q).first_run(sim::Verdict::Violated);
    };
    const auto is_untested = [&](std::size_t q) {
      return job_.inquiries()[q].triggered() == 0 && tally(q).runs() > 0 &&
             subject_.horizon(q) == subject_.horizons().back();
    };
    const auto has_warnings = [&](std::size_t q) { return !job_.inquiries()[q].warnings().empty(); };
    const auto is_undecided = [&](std::size_t q) {
      const bool is_told_by_terms =
          subject_.property(q).is_compound && !(findings_[q].leans_to_hold && subject_.is_result(q));
      return findings_[q].is_undecided() && !is_told_by_terms && !job_.inquiries()[q].is_open();
    };
    return list(those(has_error), &Troubles::error, "errors") + list(faulted(), &Troubles::fault, "faults") +
           list(those(is_capped), &Troubles::cap, "undecided runs") +
           list(those(is_untested), &Troubles::vacuity, "a trigger that never occurred", most_violations) +
           list(those(is_violated), &Troubles::violation, "violations", most_violations) +
           list(those(has_warnings), &Troubles::warnings, "warnings") +
           list(those(is_undecided), &Troubles::indecision, "no answer") + suggest_rare() + limit_of_rare();
  }

 private:
  const jobs::Tally& tally(std::size_t question) const { return job_.inquiries()[question].tally; }

  const stats::Quantity& quantity(std::size_t question) const {
    return job_.inquiries()[question].plan.quantity;
  }
  bool is_plain(std::size_t question) const { return !quantity(question).is_weighted(); }
  bool is_split(std::size_t question) const {
    return quantity(question).sampling == stats::Sampling::Splitting;
  }

  /// Of those that differ only in their horizon, the longest stands for all.
  Questions those(const std::function<bool(std::size_t)>& test) const {
    std::map<std::pair<std::size_t, const front::Property*>, std::size_t> found;
    for (std::size_t q = 0; q < subject_.question_count(); ++q) {
      if (test(q)) found[{subject_.point(q), &subject_.property(q)}] = q;
    }
    Questions questions;
    for (const auto& [key, question] : found) questions.push_back(question);
    return questions;
  }

  /// At each point, the question that has seen the most faults.
  Questions faulted() const {
    Questions questions;
    for (std::size_t q = 0; q < subject_.question_count(); ++q) {
      if (tally(q).faults == 0) continue;
      if (questions.empty() || subject_.point(questions.back()) != subject_.point(q)) questions.push_back(q);
      if (tally(q).faults > tally(questions.back()).faults) questions.back() = q;
    }
    return questions;
  }

  std::string list(const Questions& questions, std::string (Troubles::*tell)(std::size_t) const,
                   std::string_view what, std::size_t most = most_troubles) const {
    std::string text;
    for (std::size_t i = 0; i < std::min(questions.size(), most); ++i) text += (this->*tell)(questions[i]);
    if (questions.size() <= most) return text;
    return text +
           fmt::format("assay: and {} with {}\n", count_of(questions.size() - most, "more result"), what);
  }

  std::string error(std::size_t question) const {
    const std::string where =
        subject_.is_sweep() ? fmt::format("  for {}\n", title_of(subject_, question)) : "";
    return findings_[question].error + where +
           how_to_see(question, tally(question).first_run(sim::Verdict::Error));
  }

  std::string fault(std::size_t question) const {
    if (is_split(question)) {
      return fmt::format(
          "assay: {}: runs faulted in {} of {}; --rare --property 'P=? [ F fault ]' finds how likely that "
          "is\n",
          title_of(subject_, question), tally(question).faults,
          count_of(tally(question).runs(), "replication"));
    }
    const std::uint64_t run = tally(question).first_fault;
    std::optional<Diagnostic> fault = job_.is_outdated(question) ? std::nullopt : replay_fault(question, run);
    if (!fault) {
      return fmt::format("assay: {}: {} of {} faulted\n", title_of(subject_, question),
                         tally(question).faults, count_of(tally(question).runs(), "run")) +
             how_to_see(question, run);
    }
    fault->notes.push_back(
        fmt::format("{} of {} faulted{}", tally(question).faults, count_of(tally(question).runs(), "run"),
                    subject_.is_sweep() ? " at " + subject_.spell_constants(question) : ""));
    return render(*fault) + how_to_see(question, run);
  }

  /// A check that was stopped has to end soon, so it gives up on a fault that comes late in a long run.
  std::optional<Diagnostic> replay_fault(std::size_t question, std::uint64_t run) const {
    const sim::RunRules& rules = job_.request().rules;
    for (std::uint64_t steps = job_.is_answered() ? rules.max_steps : 1024;; steps *= 2) {
      const sim::RunRules shorter{
          rules.seed, static_cast<std::uint32_t>(std::min<std::uint64_t>(steps, rules.max_steps))};
      std::optional<Diagnostic> fault =
          jobs::Replay(subject_, {&question, 1}, shorter, run, {}, {}, job_.inquiries()[question].tuning)
              .fault();
      ensure(fault || steps < rules.max_steps, "a worker met a fault that its run does not have");
      if (fault || stopwatch_.elapsed() > patience_when_stopped) return fault;
    }
  }

  std::string cap(std::size_t question) const {
    const bool is_in_the_way = job_.inquiries()[question].standing == stats::Standing::CapInTheWay;
    const std::uint32_t max_steps = job_.request().rules.max_steps;
    const bool is_horizon = job_.inquiries()[question].is_cut_off_by_horizon(max_steps);
    return fmt::format(
               "assay: warning: {}: {} of {} reached {}, which {}; {}\n", title_of(subject_, question),
               tally(question).capped(), count_of(tally(question).runs(), "run"),
               is_horizon ? "the horizon before the goal" : "the cap of " + count_of(max_steps, "step"),
               is_in_the_way ? "keeps the interval wider than was asked" : "widens the interval",
               is_horizon ? "give a longer --horizon, or the query a bound" : "--max-steps raises it") +
           // If some faulted, the first undecided run may be one of those.
           how_to_see(question, tally(question).cut_short == 0
                                    ? tally(question).first_run(sim::Verdict::Undecided)
                                    : std::nullopt);
  }

  std::string vacuity(std::size_t question) const {
    return fmt::format(
        "assay: warning: {} was never put to the test: its trigger occurred in none of {}\n"
        "  the trigger: {}\n",
        title_of(subject_, question), count_of(tally(question).runs(), "run"),
        printable(subject_.property(question).trigger));
  }

  std::string violation(std::size_t question) const {
    const stats::Counts& counts = tally(question).evidence.counts;
    return fmt::format("assay: {} is violated in {} of {}\n", title_of(subject_, question),
                       counts.runs - counts.successes - counts.undecided, count_of(counts.runs, "run")) +
           how_to_see(question, tally(question).first_run(sim::Verdict::Violated));
  }

  std::string warnings(std::size_t question) const {
    std::string text;
    for (const std::string& warning : job_.inquiries()[question].warnings())
      text += fmt::format("assay: warning: {}: {}\n", title_of(subject_, question), warning);
    return text;
  }

  std::string indecision(std::size_t question) const {
    const jobs::Finding& finding = findings_[question];
    const std::string title = title_of(subject_, question);
    if (!finding.is_claim)
      return fmt::format("assay: {} has no estimate: too many runs are undecided\n", title);
    return fmt::format("assay: {} is undecided{}: {}\n", title,
                       finding.leans_to_hold ? ", and leans to " + finding.leaning() : "",
                       why_undecided(question));
  }

  std::string_view why_undecided(std::size_t question) const {
    if (subject_.property(question).is_compound) return "the approximate intervals of its terms are no proof";
    const stats::Quantity& asked = quantity(question);
    const stats::Standing standing = job_.inquiries()[question].standing;
    if (standing == stats::Standing::CapInTheWay) return "undecided runs leave it open";
    if (asked.sampling == stats::Sampling::Batches)
      return "no finite run rules out that the model behaves otherwise later";
    if (asked.is_weighted())
      return "the sound bounds do not settle it, and the approximate interval may miss a way to the event; "
             "plain runs or `assay verify` can prove it";
    if (standing == stats::Standing::OutOfReach) {
      return asked.optimum != Optimum::None ? "the best scheduler found does not settle it, and sampling "
                                              "cannot rule out a better one; --effort searches longer"
                                            : "the runs point one way, but without a known range that is no "
                                              "proof; --reward-bound gives a ceiling";
    }
    if (asked.is_reward) return "the threshold is within the interval; a smaller --epsilon may decide it";
    if (asked.threshold->bound == 0 || asked.threshold->bound == 1)
      return "no number of runs shows that a probability is exactly 0 or 1; `assay verify` can";
    return "the threshold is within the interval; more runs may decide it, and --indifference ends sooner";
  }

  std::string suggest_rare() const {
    const Questions unseen = those([&](std::size_t q) {
      const stats::Counts& counts = tally(q).evidence.counts;
      return quantity(q).is_proportion() && counts.runs > 0 && counts.successes + counts.undecided == 0 &&
             !findings_[q].holds && quantity(q).optimum == Optimum::None &&
             subject_.horizon(q) == subject_.horizons().back();
    });
    if (unseen.empty() || job_.request().methods.is_rare) return {};
    return fmt::format(
        "assay: no run satisfied {}{}; if that is possible but unlikely, --rare finds how unlikely\n",
        title_of(subject_, unseen.front()),
        unseen.size() > 1 ? fmt::format(" or {} more", unseen.size() - 1) : "");
  }

  std::string limit_of_rare() const {
    const Questions rewards = those([&](std::size_t q) { return quantity(q).is_reward; });
    if (rewards.empty() || !job_.request().methods.is_rare) return {};
    return fmt::format("assay: warning: --rare is for probabilities, so {} has plain runs\n",
                       title_of(subject_, rewards.front()));
  }

  /// Only a result file holds what a pilot has settled, but for a scheduler.
  std::string how_to_see(std::size_t question, std::optional<std::uint64_t> run) const {
    const bool needs_file = quantity(question).sampling != stats::Sampling::Plain;
    if (!run || is_split(question) || job_.is_outdated(question) || (needs_file && !simulate_file_))
      return {};
    return fmt::format("  to see run {0}: {1} --run {0}\n", *run, simulate_command(question));
  }

  std::string simulate_command(std::size_t question) const {
    if (simulate_file_) return fmt::format("{} --result {}", *simulate_file_, question);
    const auto& [input, rules] = std::tie(job_.request().input, job_.request().rules);
    const front::Property& property = subject_.property(question);
    std::vector<std::string> words{"assay", "simulate"};
    std::ranges::copy(languages::files_named(input), std::back_inserter(words));
    const auto add = [&](const char* option, const std::string& value) {
      words.insert(words.end(), {option, value});
    };
    // What is typed may declare constants and labels that the property needs.
    for (const std::string& text : input.properties) add("--property", text);
    if (!property.name.empty()) add("--name", property.name);
    if (!subject_.axes().empty()) add("--const", subject_.spell_constants(question));
    const logic::Horizon horizon = subject_.horizon(question);
    if (horizon) add("--horizon", std::to_string(*horizon));
    if (rules.max_steps != std::max(sim::RunRules{}.max_steps, horizon.value_or(0)))
      add("--max-steps", std::to_string(rules.max_steps));
    if (const auto scheduler = job_.scheduler_of(question)) add("--scheduler", std::to_string(*scheduler));
    add("--seed", std::to_string(rules.seed));
    return shell_command(words);
  }

  const jobs::CheckJob& job_;
  const jobs::CheckSubject& subject_;
  std::vector<jobs::Finding> findings_;
  const std::optional<std::string>& simulate_file_;
  Stopwatch stopwatch_;
};

}  // namespace

std::string describe_troubles(const jobs::CheckJob& job, const std::optional<std::string>& simulate_file) {
  return Troubles(job, simulate_file).describe();
}

}  // namespace assay::cli
