#include <algorithm>
#include <array>
#include <utility>

#include "cli/report/check_figures.h"
#include "cli/report/gallery.h"
#include "cli/report/run_figure.h"
#include "cli/words/check_text.h"
#include "kernel/jobs/replay.h"
#include "kernel/trace/selection.h"

namespace assay::cli::report {
namespace {

/// The interpreter makes a run three times over for its chart.
constexpr std::uint32_t longest_run = 100'000;

struct Witness {
  enum class Kind : std::uint8_t { Fault, Violation, Example };  ///< The most telling first.

  Kind kind;
  std::size_t question;
  std::uint64_t run;
};

std::optional<Witness> witness_of(const Check& check, std::size_t question) {
  using enum Witness::Kind;
  const jobs::Inquiry& inquiry = check.inquiry(question);
  const front::Property& property = check.subject().property(question);
  if (check.job.is_outdated(question)) return std::nullopt;
  // A replication of splitting is a tree of runs.
  if (!inquiry.error.empty() || inquiry.plan.quantity.sampling == stats::Sampling::Splitting)
    return std::nullopt;
  if (const auto run = inquiry.tally.first_faulted_run()) return Witness{Fault, question, *run};
  if (property.is_reward || property.is_long_run) return std::nullopt;
  const bool wants_violation = property.should_hold || inquiry.plan.quantity.is_complement;
  const auto run =
      inquiry.tally.first_run(wants_violation ? sim::Verdict::Violated : sim::Verdict::Satisfied);
  if (!run) return std::nullopt;
  return Witness{wants_violation ? Violation : Example, question, *run};
}

/// The most telling one of each property, at its longest horizon.
std::vector<Witness> witnesses_of(const Check& check) {
  const std::size_t properties = check.subject().properties().size();
  std::vector<Witness> all;
  for (std::size_t property = 0; property < properties; ++property) {
    std::optional<Witness> best;
    for (std::size_t question = property; question < check.findings.size(); question += properties) {
      const std::optional<Witness> next = witness_of(check, question);
      if (next && (!best || next->kind <= best->kind)) best = next;
    }
    const auto is_same_fault = [&](const Witness& other) {
      return other.kind == Witness::Kind::Fault && other.kind == best->kind && other.run == best->run;
    };
    if (best && std::ranges::none_of(all, is_same_fault)) all.push_back(*best);
  }
  std::ranges::sort(all, {}, [](const Witness& each) { return std::pair(each.kind, each.question); });
  return all;
}

Html draw_witness(const Check& check, const Witness& witness, const std::string& simulate) {
  const auto& [kind, question, run] = witness;
  const jobs::CheckSubject& subject = check.subject();
  const jobs::Inquiry& inquiry = check.inquiry(question);
  sim::RunRules rules = check.job.request().rules;
  rules.max_steps = std::min(rules.max_steps, longest_run);
  const jobs::Replay replay(subject, {&question, 1}, rules, run, subject.horizon(question), {},
                            inquiry.tuning);

  constexpr std::array deeds{"faults", "violates", "satisfies"};
  trace::Chart chart{fmt::format("Run {} {}{}{}", run, deeds.at(static_cast<std::size_t>(kind)),
                                 kind == Witness::Kind::Fault ? ", in " : " ", title_of(subject, question))};
  if (const std::optional<Diagnostic> fault = replay.fault()) {
    chart.marks.push_back({static_cast<double>(replay.last_step()), "fault: " + fault->message});
  } else if (const sim::Outcome& outcome = replay.outcomes().front();
             outcome.verdict != sim::Verdict::Undecided) {
    chart.marks.push_back(
        {static_cast<double>(std::min<std::uint64_t>(outcome.steps, replay.last_step())), "decided here"});
  }
  const ir::Program& program = replay.instance().program;
  const front::Property& property = subject.property(question);
  return draw_run(
      {program, trace::declared_variables(program),
       [&](const trace::Visitor& visit) { replay.for_each_state(visit); }},
      chart, property.text + ' ' + property.formula,
      fmt::format(
          "{}{}To see all of it: {} --result {} --run {}",
          inquiry.plan.quantity.is_weighted() ? "This run was pushed towards the rare event. " : "",
          replay.is_cut_off() ? fmt::format("These are its first {} steps. ", replay.last_step()) : "",
          simulate, question, run));
}

}  // namespace

Html draw_witnesses(const Check& check, const std::string& simulate) {
  Gallery gallery(most_runs_drawn);
  for (const Witness& witness : witnesses_of(check))
    gallery.add([&] { return draw_witness(check, witness, simulate); });
  return gallery.html();
}

}  // namespace assay::cli::report
