#include "kernel/simulation/choice/simulator_portfolio.h"

#include <algorithm>

#include "kernel/support/errors.h"

namespace assay::simulation {
namespace {

/// Measurements differ by this factor from noise alone.
constexpr double min_gain = 1.07;
/// The estimate for an untried kernel may be too high by this factor.
constexpr double estimate_error = 3;
/// A kernel is replaced because of an estimate only if the estimate promises this speedup.
constexpr double min_estimated_gain = 1.3;
/// Small batches, and the tallying, make any simulator up to this many times as slow as in a probe.
constexpr double max_batch_slowdown = 3;
/// A compilation may take this many times as long as the runs so far plus one second.
constexpr double max_compile_time_ratio = 3;
// Shares of the expected time: for finding kernels, for kernels that are not expected to be faster, for the
// table method to fill its table, and for one probe.
constexpr double analysis_share = 0.1, speculation_share = 0.02, warm_up_share = 0.04, probe_share = 0.002;
constexpr Seconds shortest_probe{2e-4}, longest_probe{0.1};
/// Methods such as importance splitting do not know how many runs they will need, so this time is assumed.
constexpr Seconds assumed_time_of_any_runs{2};

}  // namespace

SimulatorChoice SimulatorChooser::for_plain_runs(const ir::Program& program, const RunRules& rules,
                                                 double runs) {
  return SimulatorPortfolio(*this, program, rules, RunStarts::Plain).choose(runs);
}

SimulatorChoice SimulatorChooser::for_any_runs(const ir::Program& program, const RunRules& rules) {
  return SimulatorPortfolio(*this, program, rules, RunStarts::Arbitrary).choose(0);
}

SimulatorPortfolio::SimulatorPortfolio(SimulatorChooser& chooser, const ir::Program& program,
                                       const RunRules& rules, RunStarts starts)
    : chooser_(chooser), program_(program), rules_(rules), starts_(starts), probe_(program.monitors.size()) {}

const SimulatorChoice& SimulatorPortfolio::choose(double runs) {
  runs_ = runs;
  if (chosen_ == nullptr) {
    const bool is_scalar_final = chooser_.lanes_ == 0U || program_.monitors.empty();
    chosen_ = &add_candidate(chooser_.lanes_ == 0U ? SimulatorChoice::interpreter()
                                                   : SimulatorChoice::scalar(program_));
    if (!is_scalar_final) start_with_scalar_simulator();
    if (!is_scalar_final && chooser_.lanes_) use_forced_kernel();
  }
  if (chooser_.lanes_ || program_.monitors.empty()) return chosen_->choice;
  if (batch_time_ >= time_of_next_probes_) probe_again();
  switch_to_fastest();
  while (const std::optional<KernelProposal> proposal = take_promising_proposal()) {
    const Seconds start = thread_time();
    const Seconds step_time_before = chosen_->step_time();
    try_kernel(*proposal);
    switch_to_fastest();
    if (min_estimated_gain * chosen_->step_time() > step_time_before)
      speculation_time_ += thread_time() - start;
  }
  return chosen_->choice;
}

/// A probe sees only the first steps of a long run, and always has all lanes filled. So a batch that is much
/// slower overrules it, until the next round of probes.
void SimulatorPortfolio::record(const WorkDone& work) {
  const bool was_warming_up = batch_time_ < end_of_warm_up_;
  batch_time_ += work.time;
  chooser_.batch_time_ += work.time;
  if (!chosen_->choice.kernel) chooser_.add_scalar_time(work.time);
  if (work.runs > sample_.runs) sample_ = work;
  if (was_warming_up || work.time < longest_probe || work.steps == 0) return;
  const double ratio = work.per_step() / chosen_->probed_step_time;
  chosen_->batch_slowdown = ratio > max_batch_slowdown ? ratio : 1;
}

SimulatorPortfolio::Candidate& SimulatorPortfolio::add_candidate(SimulatorChoice choice) {
  std::shared_ptr<Simulator> simulator = choice.make(program_, rules_);
  return candidates_.emplace_back(Candidate{std::move(choice), std::move(simulator)});
}

/// Probes for longer until some runs end, or until that would take a tenth of the time to compile.
void SimulatorPortfolio::start_with_scalar_simulator() {
  add_proposals({propose_dense_kernel(request())});
  const Seconds limit = std::min(untried_.front().compile_time / 10, longest_probe);
  for (Seconds duration = shortest_probe; probe(*chosen_, duration).runs < 2 && 4 * duration < limit;)
    duration *= 4;
}

void SimulatorPortfolio::use_forced_kernel() {
  plan_kernels();
  std::erase_if(untried_, [](const KernelProposal& proposal) { return proposal.needs_warm_up(); });
  KernelProposal proposal =
      std::ranges::min(untried_, {}, [&](const KernelProposal& each) { return time_with(each); });
  proposal.width = *chooser_.lanes_;
  if (Candidate* compiled = compile(proposal)) chosen_ = compiled;
}

double SimulatorPortfolio::expected_steps() const {
  // If no run has ended yet, they are assumed to be much longer than the probe.
  const double run_length = sample_.runs > 0 ? sample_.steps / sample_.runs
                                             : std::min<double>(64 * sample_.steps, rules_.max_steps);
  // The work so far is a second guess at the work to come. It does not rely on the caller.
  const Seconds at_least =
      are_runs_plain() ? chooser_.scalar_time_ : std::max(assumed_time_of_any_runs, batch_time_);
  return runs_ * run_length + at_least / chosen_->step_time();
}

/// Returns the part of an expected time on which budgets may be based. Choosing occupies one thread and
/// cannot be cancelled, and a time limit may end the work early. So the budgets grow with the time already
/// spent.
Seconds SimulatorPortfolio::budget_base(Seconds expected) const {
  return std::min(expected, Seconds{10} + 10 * batch_time_);
}

/// Returns the time per step that no kernel is expected to save, such as that of searches for a BSCC. It
/// shows when a kernel that has been tried is far slower than its estimate.
Seconds SimulatorPortfolio::time_outside_kernels() const {
  const auto is_far_slower = [](const Candidate& each) {
    return each.proposal && !each.proposal->needs_warm_up() &&
           each.probed_step_time > estimate_error * estimate_error * each.proposal->step_time;
  };
  return std::ranges::any_of(candidates_, is_far_slower) ? chosen_->step_time() : Seconds{0};
}

Seconds SimulatorPortfolio::time_with(const KernelProposal& proposal) const {
  // Runs that are fewer than the lanes leave some of them idle.
  const double idling = are_runs_plain() && runs_ >= 1 ? std::max(proposal.width / runs_, 1.0) : 1;
  return proposal.compile_time +
         expected_steps() * std::max(proposal.step_time * idling, time_outside_kernels());
}

void SimulatorPortfolio::add_proposals(std::vector<KernelProposal> proposals) {
  for (KernelProposal& proposal : proposals) {
    const std::string name = proposal.name();
    const auto is_known = [&](const Candidate& candidate) { return candidate.choice.name == name; };
    if (std::ranges::any_of(candidates_, is_known) ||
        std::ranges::count(untried_, name, &KernelProposal::name) > 0)
      continue;
    if (const auto earlier = chooser_.measurements_.find(name);
        earlier != chooser_.measurements_.end() && chooser_.batch_time_ < earlier->second.expiry) {
      proposal.compile_time = earlier->second.setup_time;
      proposal.step_time = earlier->second.step_time;
    }
    untried_.push_back(std::move(proposal));
  }
}

void SimulatorPortfolio::plan_kernels() {
  Seconds cheapest_setup{0.02};
  for (const auto& [name, measurement] : chooser_.measurements_)
    cheapest_setup = std::min(cheapest_setup, 2 * measurement.setup_time);
  if (expected_time() <= cheapest_setup) return;
  if (const Seconds budget = analysis_share * budget_base(expected_time()); budget > 4 * analysis_budget_) {
    analysis_budget_ = budget;
    add_proposals(propose_analysed_kernels(request(), budget));
  }
  if (has_profiled_) return;
  Seconds least = expected_time();
  for (const KernelProposal& proposal : untried_) {
    if (!proposal.needs_warm_up()) least = std::min(least, time_with(proposal));
  }
  const Seconds possible_saving = least - expected_steps() * least_step_time_of_profiled_kernels(request());
  if (possible_saving < 2 * propose_dense_kernel(request()).compile_time) return;
  has_profiled_ = true;
  add_proposals(propose_profiled_kernels(request()));
}

/// Returns the kernel that is expected to finish first, if that includes its compilation. Otherwise it
/// returns one that may be faster than estimated, as long as the tries that have gained little take a small
/// share of the time.
std::optional<KernelProposal> SimulatorPortfolio::take_promising_proposal() {
  if (!chooser_.may_compile_) return std::nullopt;
  plan_kernels();
  std::ranges::sort(untried_, {}, [&](const KernelProposal& each) { return time_with(each); });
  const double needed_gain = chosen_->choice.kernel ? min_estimated_gain : 1;
  auto best = std::ranges::find_if(untried_, [&](const KernelProposal& each) {
    // A time limit may end the work early, so a long compilation waits for some results.
    const double gain = std::min(chosen_->step_time() / each.step_time, max_compile_time_ratio);
    return !each.is_long_shot && each.compile_time < gain * (Seconds{1} + chooser_.batch_time_) &&
           needed_gain * time_with(each) < expected_time();
  });
  if (best == untried_.end()) {
    const Seconds budget =
        speculation_share * (batch_time_ + budget_base(expected_time())) - speculation_time_;
    best = std::ranges::find_if(untried_, [&](const KernelProposal& each) {
      return each.compile_time < budget &&
             each.step_time < (each.is_long_shot ? 1 : estimate_error) * chosen_->step_time();
    });
    if (best == untried_.end()) return std::nullopt;
  }
  KernelProposal taken = std::move(*best);
  untried_.erase(best);
  return taken;
}

SimulatorPortfolio::Candidate* SimulatorPortfolio::compile(const KernelProposal& proposal) try {
  Candidate& compiled =
      add_candidate({proposal.name(), chooser_.compiler_.compile(
                                          program_, {are_runs_plain(), proposal.method}, proposal.width)});
  compiled.proposal = proposal;
  return &compiled;
} catch (const jit::ExecutionDenied&) {
  chooser_.may_compile_ = false;
  return nullptr;
}

void SimulatorPortfolio::try_kernel(const KernelProposal& proposal) {
  const Seconds start = thread_time();
  Candidate* const compiled = compile(proposal);
  if (compiled == nullptr) return;
  // The first probe pays for cold caches.
  probe(*compiled, shortest_probe);
  probe(*compiled, std::clamp(probe_share * expected_steps() * compiled->step_time(), shortest_probe,
                              longest_probe / 50));
  if (proposal.needs_warm_up()) warm_up(*compiled);
  chooser_.measurements_[proposal.name()] = {thread_time() - start, compiled->step_time(),
                                             2 * chooser_.batch_time_ + Seconds{1}};
  chooser_.scalar_time_ = {};
}

/// Probes a kernel of the table method for longer and longer, until it beats all other simulators or has used
/// up its share of the time that they would take. The time to fill its table was part of its estimate, and
/// comes on top.
void SimulatorPortfolio::warm_up(Candidate& candidate) {
  Seconds alternative = expected_time();
  for (const KernelProposal& proposal : untried_) alternative = std::min(alternative, time_with(proposal));
  const Seconds time_to_fill = 2 * candidate.proposal->fill_time;
  const Seconds share = warm_up_share * budget_base(alternative);
  Seconds& spent = candidate.warm_up_time;
  for (Seconds duration{1e-3}; spent + duration < time_to_fill + share;
       duration = std::min(1.5 * duration, longest_probe)) {
    spent += probe(candidate, duration).time;
    const bool is_fastest = 1.5 * expected_steps() * candidate.step_time() < alternative;
    const bool is_slower_than_scalar = candidate.step_time() > candidates_.front().step_time();
    if (is_fastest || (is_slower_than_scalar && spent > time_to_fill + share / 8)) return;
  }
}

WorkDone SimulatorPortfolio::probe(Candidate& candidate, Seconds duration) {
  const WorkDone work = probe_.measure(*candidate.simulator, duration);
  candidate.probed_step_time = work.per_step();
  // Lanes that are still running would inflate the length of a run.
  const double unfinished = candidate.choice.kernel ? candidate.choice.kernel->layout.width() : 1;
  if (!candidate.choice.kernel || work.runs > 4 * unfinished) {
    if (work.runs > sample_.runs || sample_.runs == 0) sample_ = work;
  }
  return work;
}

/// Measures all simulators again whenever the time of the campaign has doubled. So one unlucky measurement
/// costs little, and a table gets more time to fill.
void SimulatorPortfolio::probe_again() {
  time_of_next_probes_ = 2 * batch_time_;
  if (candidates_.size() == 1) return;
  const Seconds duration = std::clamp(probe_share * batch_time_, shortest_probe, 10 * longest_probe);
  for (Candidate& candidate : candidates_) {
    probe(candidate, duration);
    if (&candidate != chosen_) candidate.batch_slowdown = 1;
  }
}

void SimulatorPortfolio::switch_to_fastest() {
  Candidate& fastest = *std::ranges::min_element(candidates_, {}, &Candidate::step_time);
  if (min_gain * fastest.step_time() >= chosen_->step_time()) return;
  chosen_ = &fastest;
  end_of_warm_up_ = batch_time_ + 2 * fastest.warm_up_time;
  if (!fastest.proposal) return;
  std::vector<KernelProposal> other_widths;
  for (const unsigned width : {2 * fastest.proposal->width, fastest.proposal->width / 2}) {
    if (width < 4 || width > jit::max_width) continue;
    other_widths.push_back({fastest.proposal->method, width,
                            chooser_.measurements_[fastest.choice.name].setup_time, fastest.step_time()});
  }
  add_proposals(std::move(other_widths));
}

}  // namespace assay::simulation
