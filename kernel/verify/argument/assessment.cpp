// Claims are assessed in the order of the plan, so premises come first. For each claim, ClaimAssessor checks
// the side conditions of its rule, takes over the results of its premises, and requests the leaves of its own
// cases. The claim is
//
// - valid if all of these hold,
// - invalid if a counterexample replays on the claim's own model, or if a probability is refuted,
// - and otherwise unproven.
//
// A claim with a counterexample in a premise need not be invalid, because the premise may say more than the
// claim needs. A *cover* is a formula that some run must satisfy. A *quick check* is a short attempt to
// refute a claim that is *trusted*, which means accepted without proof.

#include "kernel/verify/argument/assessment.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kernel/support/insertion_sort.h"
#include "kernel/verify/argument/proof_step_builder.h"
#include "kernel/verify/replayed_run.h"

namespace assay::argument {
namespace {

using verify::UnknownReason;
using verify::VerificationResult;

/// Of the witnesses from a claim's premises, only this many of the shortest are replayed on the claim.
constexpr std::size_t max_witnesses = 32;
/// The sample for the quick check of a trusted probability. It can only refute the claim, so it takes no
/// share of the argument's error probability.
constexpr StratumSamplingOptions quick_check_sampling{.alpha = 1e-9, .half_width = 0, .runs = 1U << 14U};
constexpr const char* vacuous = "no run meets the assumptions, so it is vacuous";

/// A witness that a leaf has found, and the model on which it was found.
struct ModelWitness {
  const ClaimModel* claim_model;
  logic::Witness witness;
};

/// What a claim passes to the claims that use it as a premise, besides its node.
struct ClaimEvidence {
  bool is_derived = false;  ///< Everything is shown, except perhaps its covers and probabilities.
  std::vector<ModelWitness> counterexamples, examples;
};

void keep_shortest(std::vector<ModelWitness>& candidates) {
  insertion_sort(candidates, [](const ModelWitness& candidate) { return candidate.witness.steps.size(); });
  candidates.resize(std::min(candidates.size(), max_witnesses));
}

/// Assesses one claim, after its premises have been assessed.
class ClaimAssessor {
 public:
  ClaimAssessor(const ProofPlan& plan, std::size_t position, const StratumSamplingOptions& sampling,
                verify::ObligationCache& cache, Assessment& all, std::vector<ClaimEvidence>& evidence)
      : plan_(plan),
        step_(plan.steps[position]),
        step_index_(position),
        sampling_(sampling),
        cache_(cache),
        assessment_(all),
        evidence_(evidence),
        own_evidence_(evidence[position]),
        node_{step_.claim.name, std::string(name_of(step_.claim.rule))},
        covered_(step_.covers.size()) {}

  ArgumentNode assess() && {
    unproven_reason_ = step_.inapplicable_reason;
    if (unproven_reason_.empty())
      std::ranges::for_each(step_.side_conditions,
                            [&](const SideCondition& condition) { check_side_condition(condition); });
    const bool applies = unproven_reason_.empty();
    std::ranges::for_each(step_.claim.premises, [&](std::size_t premise) { merge_premise(premise); });
    if (applies) discharge_cases();
    if (applies && step_.quick_checks && step_.quick_checks->assertions)
      quick_check_assertions(*step_.quick_checks->assertions);
    if (!vacuity_reason_.empty()) mark_unproven(vacuity_reason_);
    own_evidence_.is_derived = unproven_reason_.empty();
    keep_shortest(own_evidence_.counterexamples);
    if (applies && step_.claim_model) {
      if (!own_evidence_.is_derived) replay_counterexamples();
      for (std::size_t i = 0; i < step_.probability_queries.size(); ++i) assess_probability(i);
      for (std::size_t i = 0; i < step_.covers.size(); ++i) assess_cover(i);
    }
    if (node_.verdict != ClaimVerdict::Invalid) {
      node_.verdict = unproven_reason_.empty() ? ClaimVerdict::Valid : ClaimVerdict::Unproven;
      node_.reason = unproven_reason_;
    }
    return std::move(node_);
  }

 private:
  void mark_unproven(std::string reason) {
    if (unproven_reason_.empty()) unproven_reason_ = std::move(reason);
  }

  void add_trusted(const char* kind, std::string text) {
    const auto is_alike = [&](const TrustedItem& known) {
      return known.claim == node_.name && known.text == text;
    };
    if (std::ranges::none_of(assessment_.trusted, is_alike))
      assessment_.trusted.push_back({kind, node_.name, std::move(text)});
  }

  /// Adds the result's statistics both to the generated node and to the claim's node.
  void add_statistics(const VerificationResult& result, ArgumentNode& generated_node, bool is_needed = true) {
    for (ArgumentNode* node : {&generated_node, &node_}) {
      node->leaves += result.unknown_reason == UnknownReason::Vacuous ? 0 : result.parts;
      node->states += result.statistics.states;
      node->seconds += result.seconds;
    }
    assessment_.is_over_budget = assessment_.is_over_budget || (is_needed && result.is_over_budget());
    if (result.unknown_reason == UnknownReason::Error &&
        std::ranges::count(assessment_.errors, result.message) == 0)
      assessment_.errors.push_back(result.message);
    if (result.verdict != verify::VerificationVerdict::Holds) return;
    if (result.used_exact_reals) add_trusted("approximation", "exact reals stand in for floating point");
    if (result.engine == verify::EngineKind::Simulation && !result.message.empty())
      add_trusted("caveat", result.message);
  }

  void add_child(ArgumentNode generated_node) {
    generated_node.owner = step_index_;
    node_.children.push_back(assessment_.nodes.size());
    assessment_.nodes.push_back(std::move(generated_node));
  }

  void check_side_condition(const SideCondition& condition) {
    const VerificationResult result = cache_.request({condition.task}, condition.name);
    ArgumentNode generated_node{condition.name, "condition"};
    add_statistics(result, generated_node);
    if (result.verdict == verify::VerificationVerdict::Holds) {
      generated_node.verdict = ClaimVerdict::Valid;
    } else if (result.verdict == verify::VerificationVerdict::Violated) {
      generated_node.verdict = ClaimVerdict::Invalid;
      generated_node.trace_text = result.trace_text;
      // A trace of one state has the form "0: x=1\n". Its values go into the reason, without the "0:".
      const bool is_one_state = std::ranges::count(generated_node.trace_text, '\n') == 1;
      generated_node.reason =
          condition.failure + (is_one_state ? ", as at" + generated_node.trace_text.substr(
                                                              2, generated_node.trace_text.size() - 3)
                                            : "");
      if (is_one_state) generated_node.trace_text.clear();
      mark_unproven(generated_node.reason);
    } else {
      generated_node.reason = result.reason();
      const std::string gap = fmt::format("'{}' is not shown: {}", condition.name, generated_node.reason);
      if (condition.is_non_vacuity_check && !result.is_pending()) vacuity_reason_ = gap;
      if (vacuity_reason_ != gap) mark_unproven(gap);
    }
    add_child(std::move(generated_node));
  }

  void merge_premise(std::size_t premise) {
    node_.children.push_back(premise);
    const ClaimEvidence& premise_evidence = evidence_[premise];
    std::ranges::copy(premise_evidence.counterexamples, std::back_inserter(own_evidence_.counterexamples));
    std::ranges::copy(premise_evidence.examples, std::back_inserter(own_evidence_.examples));
    keep_shortest(own_evidence_.examples);
    // In a split, covers and probabilities are decided for the whole claim, and not case by case.
    const bool is_case = step_.claim.rule == ProofRule::Split && !is_trusted(step_);
    const ArgumentNode& node = assessment_.nodes[premise];
    if (is_case ? !premise_evidence.is_derived : node.verdict != ClaimVerdict::Valid)
      mark_unproven(fmt::format("its premise {} is {}", node.name, name_of(node.verdict)));
  }

  VerificationResult request(TaskId task, const SplitCase& one, ArgumentNode& generated_node,
                             bool is_needed = true) {
    VerificationResult result = cache_.request({task, {{one.fixed_values}}}, one.name);
    add_statistics(result, generated_node, is_needed);
    return result;
  }

  /// Requests the searches for each case of the claim. A claim that is checked directly has one case, without
  /// a name. A case that no run meets is dropped, but at least one case must have a run.
  void discharge_cases() {
    bool has_nonempty_case = step_.cases.empty();
    std::string why_empty = vacuous;
    for (const SplitCase& one : step_.cases) {
      const CaseTasks& checks = step_.case_tasks[one.tasks_index];
      ArgumentNode generated_node{one.name, "check"};
      for (std::size_t i = 0; i < checks.covers.size(); ++i) search_cover(i, one, generated_node);
      const VerificationResult result = checks.assertions
                                            ? request(*checks.assertions, one, generated_node)
                                            : VerificationResult{verify::VerificationVerdict::Holds};
      node_.empty_cases += result.unknown_reason == UnknownReason::Vacuous && !one.name.empty() ? 1 : 0;
      if (result.unknown_reason == UnknownReason::Vacuous) continue;
      // A case that may be empty is harmless, as long as some other case is not empty.
      const bool may_be_empty =
          result.unproved == verify::UnprovedCondition::NonVacuity && !result.is_pending();
      if (may_be_empty) why_empty = result.reason();
      has_nonempty_case = has_nonempty_case || !may_be_empty;
      generated_node.verdict = result.verdict == verify::VerificationVerdict::Holds || may_be_empty
                                   ? ClaimVerdict::Valid
                                   : ClaimVerdict::Unproven;
      if (!may_be_empty) generated_node.reason = result.reason();
      if (result.verdict == verify::VerificationVerdict::Violated) {
        generated_node.verdict = ClaimVerdict::Invalid;
        generated_node.reason = "it has a counterexample";
        own_evidence_.counterexamples.push_back({step_.claim_model.get(), *result.witness});
      }
      if (generated_node.verdict != ClaimVerdict::Valid && unproven_reason_.empty()) {
        mark_unproven(one.name.empty() ? generated_node.reason
                                       : fmt::format("in {}, {}", one.name, generated_node.reason));
        (one.name.empty() ? node_ : generated_node).trace_text = result.trace_text;
        if (step_index_ == assessment_.root && result.unknown_reason == UnknownReason::Fault)
          assessment_.counterexample = result.witness;
      }
      if (!one.name.empty() && checks.assertions) add_child(std::move(generated_node));
    }
    if (!has_nonempty_case) mark_unproven(why_empty);
  }

  void quick_check_assertions(TaskId task_id) {
    ArgumentNode scratch_node;
    const VerificationResult result = request(task_id, {}, scratch_node);
    if (result.verdict == verify::VerificationVerdict::Violated) {
      own_evidence_.counterexamples.push_back({step_.claim_model.get(), *result.witness});
      mark_unproven("it has a counterexample");
    } else if (result.unknown_reason != UnknownReason::None || result.is_pending()) {
      mark_unproven(result.reason());
      node_.trace_text = result.trace_text;
      if (step_index_ == assessment_.root && result.unknown_reason == UnknownReason::Fault)
        assessment_.counterexample = result.witness;
    }
  }

  void search_cover(std::size_t cover, const SplitCase& one, ArgumentNode& generated_node) {
    const VerificationResult result =
        request(step_.case_tasks[one.tasks_index].covers[cover], one, generated_node, false);
    CoverStatus& known = covered_[cover];
    if (result.verdict == verify::VerificationVerdict::Holds && !std::exchange(known.is_met, true))
      own_evidence_.examples.push_back({step_.claim_model.get(), *result.witness});
    if (result.verdict == verify::VerificationVerdict::Unknown) known.inconclusive = result;
  }

  /// Calls `take` with the first candidate that replays as a witness of the query's problem. Candidates from
  /// other model files are skipped, because they could be witnesses only by luck.
  void replay(const verify::VerificationQuery& query, const std::vector<ModelWitness>& candidates,
              const std::function<void(const verify::ReplayedRun&)>& take) const {
    std::optional<logic::SearchProblem> problem;
    for (const auto& [claim_model, witness] : candidates) {
      if (claim_model->files_digest != step_.claim_model->files_digest) continue;
      if (!problem) problem = query.problem();
      if (const verify::ReplayedRun run(*query.model, *problem, witness); run.is_witness()) {
        take(run);
        return;
      }
    }
  }

  void replay_counterexamples() {
    if (step_.assertions.empty()) return;
    replay(assertion_query(step_), own_evidence_.counterexamples, [&](const verify::ReplayedRun& run) {
      const auto broken = std::ranges::find_if(
          step_.assertions, [&](const ClaimStatement& one) { return run.satisfies(!one.annotated.formula); });
      node_.verdict = ClaimVerdict::Invalid;
      node_.reason =
          (broken != step_.assertions.end() ? broken->annotated.text : "what it asserts") + " is violated";
      node_.trace_text = run.trace_text();
      if (step_index_ == assessment_.root) assessment_.counterexample = run.witness();
    });
  }

  void assess_cover(std::size_t cover) {
    const logic::AnnotatedFormula& annotated = step_.covers[cover].annotated;
    auto& [is_met, why_undecided] = covered_[cover];
    if (!is_met)
      replay({step_.claim_model->model, *step_.hypothesis, annotated, true}, own_evidence_.examples,
             [&](const verify::ReplayedRun&) { covered_[cover].is_met = true; });
    if (is_met) return;
    if (step_.quick_checks) {
      ArgumentNode scratch_node;
      const VerificationResult tried = step_.quick_checks->covers[cover]
                                           ? request(*step_.quick_checks->covers[cover], {}, scratch_node)
                                           : VerificationResult{};
      if (tried.verdict == verify::VerificationVerdict::Violated)
        mark_unproven("no run covers " + annotated.text);
      if (tried.is_pending()) mark_unproven(tried.reason());
      return;
    }
    assessment_.is_over_budget =
        assessment_.is_over_budget || (why_undecided && why_undecided->is_over_budget());
    mark_unproven(
        why_undecided
            ? fmt::format("no run is known to cover {}: {}", annotated.text, why_undecided->reason())
            : fmt::format("{} covers {}", step_.cases.empty() ? "no premise" : "no run", annotated.text));
  }

  void assess_probability(std::size_t position) {
    const ClaimStatement& probability_query = step_.probability_queries[position];
    ProbabilityResult probability{probability_query.annotated.text};
    std::string why_undecided = "nothing more is known of it";
    if (step_.quick_checks) {
      if (step_.quick_checks->samples[position])
        quick_check_probability(*step_.quick_checks->samples[position], probability_query, probability);
      if (decide(probability_query, probability.bounds, sampling_.half_width) != false) {
        if (own_evidence_.is_derived && probability_query.threshold)
          probability.bounds = assumed_bounds(*probability_query.threshold);
        node_.probabilities.push_back(probability);
        return;
      }
    } else if (const std::vector<Stratum> strata = strata_of(step_, position); !strata.empty()) {
      why_undecided = sample_cases(strata, probability_query, probability);
    } else if (own_evidence_.is_derived) {
      probability.bounds =
          step_.cases.empty() ? bounds_from_premises(probability_query) : bounds_from_searches(position);
    }
    const std::optional<bool> holds = decide(probability_query, probability.bounds, sampling_.half_width);
    const std::string where = fmt::format("the probability is in [{:.6g}, {:.6g}]", probability.bounds.lower,
                                          probability.bounds.upper);
    if (!holds)
      mark_unproven(fmt::format("{} is undecided: {}, and {}", probability.text, where, why_undecided));
    if (holds == false && node_.verdict != ClaimVerdict::Invalid) {
      node_.verdict = ClaimVerdict::Invalid;
      node_.reason = fmt::format("{} is refuted: {}", probability.text, where);
    }
    node_.probabilities.push_back(std::move(probability));
  }

  /// Returns the probabilities that satisfy the threshold. A trusted claim passes these on as its bounds.
  static stats::Interval assumed_bounds(const Threshold& threshold) {
    const double end =
        threshold.is_strict ? std::nextafter(threshold.bound, threshold.is_lower ? 1 : 0) : threshold.bound;
    return threshold.is_lower ? stats::Interval{end, 1} : stats::Interval{0, end};
  }

  /// Sets the probability's bounds only if they refute the statement.
  void quick_check_probability(TaskId task_id, const ClaimStatement& probability_query,
                               ProbabilityResult& probability) {
    const StratifiedSample found =
        sample_strata({{{task_id}, "", 1}}, probability_query, quick_check_sampling, cache_);
    ArgumentNode scratch_node;
    add_statistics(found.strata.front(), scratch_node);
    if (found.is_pending) mark_unproven("the sampling has not finished");
    if (decide(probability_query, found.bounds, sampling_.half_width) != false) return;
    probability.bounds = found.bounds;
    probability.runs = found.strata.front().counts.runs;
  }

  /// Samples the cases, and returns the reason to report if the statement stays undecided.
  std::string sample_cases(const std::vector<Stratum>& strata, const ClaimStatement& probability_query,
                           ProbabilityResult& probability) {
    const StratifiedSample found = sample_strata(strata, probability_query, sampling_, cache_);
    probability.bounds = found.bounds;
    for (std::size_t i = 0; i < strata.size(); ++i) {
      ArgumentNode generated_node{strata[i].name, "smc"};
      add_statistics(found.strata[i], generated_node);
      probability.runs += found.strata[i].counts.runs;
      generated_node.verdict = decide(probability_query, found.bounds, sampling_.half_width) == true
                                   ? ClaimVerdict::Valid
                                   : ClaimVerdict::Unproven;
      generated_node.probabilities = {
          {probability.text, found.stratum_bounds[i], found.strata[i].counts.runs}};
      if (!generated_node.name.empty()) add_child(std::move(generated_node));
    }
    if (step_.unsplit)
      add_trusted("caveat",
                  "the whole is sampled, since its cases are too many or cannot be weighed exactly");
    if (is_cut_by_horizon(probability_query.annotated.formula && step_.hypothesis->formula, step_.claim))
      add_trusted("horizon", fmt::format("operators without a bound end at step {}", *step_.claim.horizon));
    if (!step_.unsplit && step_.assertions.empty()) node_.empty_cases = step_.cases.size() - strata.size();
    assessment_.is_over_budget = assessment_.is_over_budget || found.is_out_of_runs;
    if (found.is_pending) return "the sampling has not finished";
    if (probability.runs == 0) return "no sampled run has met the assumptions";
    return found.is_out_of_runs ? "the budget of runs is spent"
                                : "too many runs fault, or go on for want of a horizon";
  }

  /// Bounds a probability without sampling. In each case it is 1 if the formula holds on all runs, 0 if it
  /// holds on none, and otherwise anywhere in [0, 1].
  stats::Interval bounds_from_searches(std::size_t probability_query) {
    std::vector<stats::Interval> bounds;
    for (const SplitCase& one : step_.cases) {
      const ProbabilityTasks& tasks = step_.case_tasks[one.tasks_index].probabilities[probability_query];
      ArgumentNode scratch_node;
      const VerificationResult always = request(*tasks.always, one, scratch_node);
      const VerificationResult never = request(*tasks.never, one, scratch_node);
      if (always.unknown_reason == UnknownReason::Vacuous && !step_.weights) continue;
      bounds.push_back({always.verdict == verify::VerificationVerdict::Holds ? 1.0 : 0.0,
                        never.verdict == verify::VerificationVerdict::Holds ? 0.0 : 1.0});
    }
    return combine(bounds, step_.weights);
  }

  /// Derives bounds on a probability from those of the premises. In a composition (the rule `comp`), a
  /// premise that assumes less than the claim has another conditional distribution, so its bounds cannot be
  /// used.
  stats::Interval bounds_from_premises(const ClaimStatement& probability_query) const {
    std::vector<stats::Interval> bounds;
    for (const std::size_t premise : step_.claim.premises) {
      const ProofStep& premise_step = plan_.steps[premise];
      const std::optional<std::size_t> position =
          find_by_text(premise_step.probability_queries, probability_query.annotated.text);
      const std::vector<ProbabilityResult>& known = assessment_.nodes[premise].probabilities;
      bounds.push_back(position && *position < known.size() ? known[*position].bounds
                                                            : stats::Interval{0, 1});
      const auto is_assumed = [&](const ClaimStatement& one) {
        return find_by_text(premise_step.assumptions, one.annotated.text).has_value();
      };
      if (step_.claim.rule == ProofRule::Comp && position &&
          std::ranges::all_of(step_.assumptions, is_assumed) &&
          !differ_by_horizon(step_, premise_step, probability_query))
        return bounds.back();
    }
    return step_.claim.rule == ProofRule::Split ? combine(bounds, step_.weights) : stats::Interval{0, 1};
  }

  struct CoverStatus {
    bool is_met = false;
    std::optional<VerificationResult> inconclusive;
  };

  const ProofPlan& plan_;
  const ProofStep& step_;
  std::size_t step_index_;
  const StratumSamplingOptions& sampling_;
  verify::ObligationCache& cache_;
  Assessment& assessment_;
  const std::vector<ClaimEvidence>& evidence_;
  ClaimEvidence& own_evidence_;
  ArgumentNode node_;
  std::string unproven_reason_;  // The first reason why the claim is not proved.
  std::string vacuity_reason_;   // Why no run is known to satisfy the claim's assumptions.
  std::vector<CoverStatus> covered_;
};

/// Lists what the root relies on without proof: assumptions, *restrictions* (assumptions that the author
/// intends to remove), *facts* (claims that are simply accepted) and *justifications* (the author's reasons,
/// as text).
std::vector<TrustedItem> collect_trusted(const ProofPlan& plan) {
  std::vector<TrustedItem> trusted;
  const Claim& root = plan.steps.back().claim;
  trusted.reserve(root.assumptions.size());
  for (const Span& assumed : root.assumptions)
    trusted.push_back({"assumption", root.name, std::string(assumed.text())});
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    for (const Span& restricted : step->claim.restrictions)
      trusted.push_back({"restriction", step->claim.name, std::string(restricted.text())});
    trusted.insert(trusted.end(), step->trusted.begin(), step->trusted.end());
    if (!is_trusted(*step)) continue;
    // No check has shown that the premises' assumptions follow from those of the claim, so they are listed
    // too.
    for (const std::size_t premise : step->claim.premises) {
      const Claim& premise_claim = plan.steps[premise].claim;
      for (const Span& assumed : premise_claim.assumptions) {
        const auto is_alike = [&](const Span& own) {
          return equal_ignoring_spaces(own.text(), assumed.text());
        };
        if (std::ranges::none_of(step->claim.assumptions, is_alike))
          trusted.push_back({"assumption", premise_claim.name, std::string(assumed.text())});
      }
    }
  }
  return trusted;
}

}  // namespace

std::string_view name_of(ClaimVerdict verdict) {
  constexpr std::array<std::string_view, 3> names{"unproven", "valid", "invalid"};
  return names.at(static_cast<std::size_t>(verdict));
}

verify::VerificationQuery assertion_query(const ProofStep& step) {
  return {step.claim_model->model, *step.hypothesis,
          all_of(step.claim_model->pool(), clauses_of(step.assertions))};
}

Assessment assess(const ProofPlan& plan, const SamplingTargets& targets, verify::ObligationCache& cache) {
  Assessment all{std::vector<ArgumentNode>(plan.steps.size()), plan.steps.size() - 1, collect_trusted(plan)};
  std::size_t strata = 0;
  for (const ProofStep& step : plan.steps) {
    for (std::size_t probability_query = 0; probability_query < step.probability_queries.size();
         ++probability_query)
      strata += strata_of(step, probability_query).size();
  }
  if (strata > 0) all.confidence = targets.confidence;
  // The error probability is divided equally among all *strata* (cases that are sampled on their own) of the
  // argument (Bonferroni's correction).
  const StratumSamplingOptions sampling{
      (1 - targets.confidence) / static_cast<double>(std::max<std::size_t>(strata, 1)), targets.half_width,
      targets.runs};
  std::vector<ClaimEvidence> evidence(plan.steps.size());
  for (std::size_t position = 0; position < plan.steps.size(); ++position) {
    ArgumentNode node = ClaimAssessor(plan, position, sampling, cache, all, evidence).assess();
    all.nodes[position] = std::move(node);
  }
  all.is_over_budget = all.is_over_budget && all.verdict() == ClaimVerdict::Unproven;
  return all;
}

}  // namespace assay::argument
