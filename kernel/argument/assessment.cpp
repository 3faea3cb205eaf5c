#include "kernel/argument/assessment.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kernel/argument/step_builder.h"
#include "kernel/base/insertion_sort.h"
#include "kernel/verify/run.h"

namespace assay::argument {
namespace {

using verify::Hitch;
using verify::Outcome;

/// Of the witnesses from a claim's premises, only this many of the shortest are replayed on the claim.
constexpr std::size_t most_exhibits = 32;
/// For a trusted probability. This sample can only refute it, and uses no part of the error probability.
constexpr Sampling trial_sampling{.alpha = 1e-9, .half_width = 0, .runs = 1U << 14U};
constexpr const char* vacuous = "no run meets the assumptions, so it is vacuous";

/// A witness that a leaf has found, and the model on which it was found.
struct Exhibit {
  const Stage* stage;
  logic::Witness witness;
};

/// What a claim passes to the claims that use it as a premise, besides its node.
struct Evidence {
  bool is_derived = false;  ///< Everything is shown, except perhaps its covers and probabilities.
  std::vector<Exhibit> counterexamples, examples;
};

void keep_shortest(std::vector<Exhibit>& exhibits) {
  insertion_sort(exhibits, [](const Exhibit& exhibit) { return exhibit.witness.steps.size(); });
  exhibits.resize(std::min(exhibits.size(), most_exhibits));
}

/// Assesses one claim, after its premises have been assessed.
class Judge {
 public:
  Judge(const Plan& plan, std::size_t place, const Sampling& sampling, verify::Docket& docket,
        Assessment& all, std::vector<Evidence>& evidence)
      : plan_(plan),
        step_(plan.steps[place]),
        place_(place),
        sampling_(sampling),
        docket_(docket),
        all_(all),
        evidence_(evidence),
        own_(evidence[place]),
        node_{step_.claim.name, std::string(name_of(step_.claim.rule))},
        covered_(step_.covers.size()) {}

  Node judge() && {
    gap_ = step_.objection;
    if (gap_.empty())
      std::ranges::for_each(step_.conditions, [&](const Condition& condition) { weigh(condition); });
    const bool applies = gap_.empty();
    std::ranges::for_each(step_.claim.premises, [&](std::size_t premise) { take_in(premise); });
    if (applies) discharge_cases();
    if (applies && step_.trials && step_.trials->assertions) try_assertions(*step_.trials->assertions);
    if (!doubt_.empty()) fall_short(doubt_);
    own_.is_derived = gap_.empty();
    keep_shortest(own_.counterexamples);
    if (applies && step_.stage) {
      if (!own_.is_derived) try_counterexamples();
      for (std::size_t i = 0; i < step_.chances.size(); ++i) judge_chance(i);
      for (std::size_t i = 0; i < step_.covers.size(); ++i) judge_cover(i);
    }
    if (node_.verdict != Verdict::Invalid) {
      node_.verdict = gap_.empty() ? Verdict::Valid : Verdict::Unproven;
      node_.reason = gap_;
    }
    return std::move(node_);
  }

 private:
  void fall_short(std::string reason) {
    if (gap_.empty()) gap_ = std::move(reason);
  }

  void rest_on(const char* kind, std::string text) {
    const auto is_alike = [&](const Support& known) {
      return known.claim == node_.name && known.text == text;
    };
    if (std::ranges::none_of(all_.rests_on, is_alike))
      all_.rests_on.push_back({kind, node_.name, std::move(text)});
  }

  /// Adds the result's statistics both to the generated node and to the claim's node.
  void count(const Outcome& outcome, Node& made, bool is_needed = true) {
    for (Node* node : {&made, &node_}) {
      node->leaves += outcome.hitch == Hitch::Vacuous ? 0 : outcome.parts;
      node->states += outcome.coverage.states;
      node->seconds += outcome.seconds;
    }
    all_.is_over_budget = all_.is_over_budget || (is_needed && outcome.is_over_budget());
    if (outcome.hitch == Hitch::Error && std::ranges::count(all_.errors, outcome.remark) == 0)
      all_.errors.push_back(outcome.remark);
    if (outcome.verdict != verify::Verdict::Holds) return;
    if (outcome.rests_on_reals) rest_on("approximation", "exact reals stand in for floating point");
    if (outcome.engine == verify::Engine::Simulation && !outcome.remark.empty())
      rest_on("caveat", outcome.remark);
  }

  void adopt(Node made) {
    made.owner = place_;
    node_.children.push_back(all_.nodes.size());
    all_.nodes.push_back(std::move(made));
  }

  void weigh(const Condition& condition) {
    const Outcome outcome = docket_.ask({condition.task}, condition.name);
    Node made{condition.name, "condition"};
    count(outcome, made);
    if (outcome.verdict == verify::Verdict::Holds) {
      made.verdict = Verdict::Valid;
    } else if (outcome.verdict == verify::Verdict::Violated) {
      made.verdict = Verdict::Invalid;
      made.story = outcome.story;
      const bool is_one_state = std::ranges::count(made.story, '\n') == 1;
      made.reason =
          condition.failure + (is_one_state ? ", as at" + made.story.substr(2, made.story.size() - 3) : "");
      if (is_one_state) made.story.clear();
      fall_short(made.reason);
    } else {
      made.reason = outcome.reason();
      const std::string gap = fmt::format("'{}' is not shown: {}", condition.name, made.reason);
      if (condition.asks_for_run && !outcome.is_pending()) doubt_ = gap;
      if (doubt_ != gap) fall_short(gap);
    }
    adopt(std::move(made));
  }

  void take_in(std::size_t premise) {
    node_.children.push_back(premise);
    const Evidence& theirs = evidence_[premise];
    std::ranges::copy(theirs.counterexamples, std::back_inserter(own_.counterexamples));
    std::ranges::copy(theirs.examples, std::back_inserter(own_.examples));
    keep_shortest(own_.examples);
    // In a split, covers and probabilities are decided for the whole claim, and not case by case.
    const bool is_case = step_.claim.rule == Rule::Split && !is_taken_on_trust(step_);
    const Node& node = all_.nodes[premise];
    if (is_case ? !theirs.is_derived : node.verdict != Verdict::Valid)
      fall_short(fmt::format("its premise {} is {}", node.name, name_of(node.verdict)));
  }

  Outcome ask(TaskId task, const Case& one, Node& made, bool is_needed = true) {
    Outcome outcome = docket_.ask({task, {{one.pins}}}, one.name);
    count(outcome, made, is_needed);
    return outcome;
  }

  void discharge_cases() {
    bool is_any_real = step_.cases.empty();
    std::string why_empty = vacuous;
    for (const Case& one : step_.cases) {
      const Checks& checks = step_.checks[one.checks];
      Node made{one.name, "check"};
      for (std::size_t i = 0; i < checks.covers.size(); ++i) seek_cover(i, one, made);
      const Outcome outcome =
          checks.assertions ? ask(*checks.assertions, one, made) : Outcome{verify::Verdict::Holds};
      node_.empty_cases += outcome.hitch == Hitch::Vacuous && !one.name.empty() ? 1 : 0;
      if (outcome.hitch == Hitch::Vacuous) continue;
      // A case that may be empty is harmless, as long as some other case is not empty.
      const bool may_be_empty = outcome.shortfall == verify::Shortfall::Run && !outcome.is_pending();
      if (may_be_empty) why_empty = outcome.reason();
      is_any_real = is_any_real || !may_be_empty;
      made.verdict =
          outcome.verdict == verify::Verdict::Holds || may_be_empty ? Verdict::Valid : Verdict::Unproven;
      if (!may_be_empty) made.reason = outcome.reason();
      if (outcome.verdict == verify::Verdict::Violated) {
        made.verdict = Verdict::Invalid;
        made.reason = "it has a counterexample";
        own_.counterexamples.push_back({step_.stage.get(), *outcome.witness});
      }
      if (made.verdict != Verdict::Valid && gap_.empty()) {
        fall_short(one.name.empty() ? made.reason : fmt::format("in {}, {}", one.name, made.reason));
        (one.name.empty() ? node_ : made).story = outcome.story;
        if (place_ == all_.root && outcome.hitch == Hitch::Fault) all_.counterexample = outcome.witness;
      }
      if (!one.name.empty() && checks.assertions) adopt(std::move(made));
    }
    if (!is_any_real) fall_short(why_empty);
  }

  void try_assertions(TaskId trial) {
    Node unshown;
    const Outcome outcome = ask(trial, {}, unshown);
    if (outcome.verdict == verify::Verdict::Violated) {
      own_.counterexamples.push_back({step_.stage.get(), *outcome.witness});
      fall_short("it has a counterexample");
    } else if (outcome.hitch != Hitch::None || outcome.is_pending()) {
      fall_short(outcome.reason());
      node_.story = outcome.story;
      if (place_ == all_.root && outcome.hitch == Hitch::Fault) all_.counterexample = outcome.witness;
    }
  }

  void seek_cover(std::size_t cover, const Case& one, Node& made) {
    const Outcome outcome = ask(step_.checks[one.checks].covers[cover], one, made, false);
    Coverage& known = covered_[cover];
    if (outcome.verdict == verify::Verdict::Holds && !std::exchange(known.is_met, true))
      own_.examples.push_back({step_.stage.get(), *outcome.witness});
    if (outcome.verdict == verify::Verdict::Unknown) known.obstacle = outcome;
  }

  /// Calls `take` with the first candidate that replays as a witness of the query's problem. Candidates from
  /// other model files are skipped, because they could be witnesses only by luck.
  void replay(const verify::Conjecture& conjecture, const std::vector<Exhibit>& exhibits,
              const std::function<void(const verify::Run&)>& take) const {
    std::optional<logic::Problem> problem;
    for (const auto& [stage, witness] : exhibits) {
      if (stage->files != step_.stage->files) continue;
      if (!problem) problem = conjecture.problem();
      if (const verify::Run run(*conjecture.model, *problem, witness); run.is_witness()) {
        take(run);
        return;
      }
    }
  }

  void try_counterexamples() {
    if (step_.assertions.empty()) return;
    replay(refutation_of(step_), own_.counterexamples, [&](const verify::Run& run) {
      const auto broken = std::ranges::find_if(
          step_.assertions, [&](const Statement& one) { return run.satisfies(!one.clause.formula); });
      node_.verdict = Verdict::Invalid;
      node_.reason =
          (broken != step_.assertions.end() ? broken->clause.text : "what it asserts") + " is violated";
      node_.story = run.story();
      if (place_ == all_.root) all_.counterexample = run.witness();
    });
  }

  void judge_cover(std::size_t cover) {
    const logic::Clause& clause = step_.covers[cover].clause;
    auto& [is_met, obstacle] = covered_[cover];
    if (!is_met)
      replay({step_.stage->model, *step_.hypothesis, clause, true}, own_.examples,
             [&](const verify::Run&) { covered_[cover].is_met = true; });
    if (is_met) return;
    if (step_.trials) {
      Node unshown;
      const Outcome tried =
          step_.trials->covers[cover] ? ask(*step_.trials->covers[cover], {}, unshown) : Outcome{};
      if (tried.verdict == verify::Verdict::Violated) fall_short("no run covers " + clause.text);
      if (tried.is_pending()) fall_short(tried.reason());
      return;
    }
    all_.is_over_budget = all_.is_over_budget || (obstacle && obstacle->is_over_budget());
    fall_short(obstacle
                   ? fmt::format("no run is known to cover {}: {}", clause.text, obstacle->reason())
                   : fmt::format("{} covers {}", step_.cases.empty() ? "no premise" : "no run", clause.text));
  }

  void judge_chance(std::size_t place) {
    const Statement& chance = step_.chances[place];
    Probability probability{chance.clause.text};
    std::string obstacle = "nothing more is known of it";
    if (step_.trials) {
      if (step_.trials->samples[place]) try_chance(*step_.trials->samples[place], chance, probability);
      if (decide(chance, probability.bounds, sampling_.half_width) != false) {
        if (own_.is_derived && chance.threshold) probability.bounds = taken_on_trust(*chance.threshold);
        node_.probabilities.push_back(probability);
        return;
      }
    } else if (const std::vector<Stratum> strata = strata_of(step_, place); !strata.empty()) {
      obstacle = sample_cases(strata, chance, probability);
    } else if (own_.is_derived) {
      probability.bounds = step_.cases.empty() ? bounds_from_premises(chance) : bounds_from_searches(place);
    }
    const std::optional<bool> holds = decide(chance, probability.bounds, sampling_.half_width);
    const std::string where = fmt::format("the probability is in [{:.6g}, {:.6g}]", probability.bounds.lower,
                                          probability.bounds.upper);
    if (!holds) fall_short(fmt::format("{} is undecided: {}, and {}", probability.text, where, obstacle));
    if (holds == false && node_.verdict != Verdict::Invalid) {
      node_.verdict = Verdict::Invalid;
      node_.reason = fmt::format("{} is refuted: {}", probability.text, where);
    }
    node_.probabilities.push_back(std::move(probability));
  }

  static stats::Interval taken_on_trust(const Threshold& threshold) {
    const double end =
        threshold.is_strict ? std::nextafter(threshold.bound, threshold.is_lower ? 1 : 0) : threshold.bound;
    return threshold.is_lower ? stats::Interval{end, 1} : stats::Interval{0, end};
  }

  /// Sets the probability's bounds only if they refute the statement.
  void try_chance(TaskId trial, const Statement& chance, Probability& probability) {
    const Sample found = sample({{{trial}, "", 1}}, chance, trial_sampling, docket_);
    Node unshown;
    count(found.strata.front(), unshown);
    if (found.is_pending) fall_short("the sampling has not finished");
    if (decide(chance, found.bounds, sampling_.half_width) != false) return;
    probability.bounds = found.bounds;
    probability.runs = found.strata.front().counts.runs;
  }

  /// Samples the cases, and returns the reason to report if the statement stays undecided.
  std::string sample_cases(const std::vector<Stratum>& strata, const Statement& chance,
                           Probability& probability) {
    const Sample found = sample(strata, chance, sampling_, docket_);
    probability.bounds = found.bounds;
    for (std::size_t i = 0; i < strata.size(); ++i) {
      Node made{strata[i].name, "smc"};
      count(found.strata[i], made);
      probability.runs += found.strata[i].counts.runs;
      made.verdict =
          decide(chance, found.bounds, sampling_.half_width) == true ? Verdict::Valid : Verdict::Unproven;
      made.probabilities = {{probability.text, found.stratum_bounds[i], found.strata[i].counts.runs}};
      if (!made.name.empty()) adopt(std::move(made));
    }
    if (step_.unsplit)
      rest_on("caveat", "the whole is sampled, since its cases are too many or cannot be weighed exactly");
    if (is_cut(chance.clause.formula && step_.hypothesis->formula, step_.claim))
      rest_on("horizon", fmt::format("operators without a bound end at step {}", *step_.claim.horizon));
    if (!step_.unsplit && step_.assertions.empty()) node_.empty_cases = step_.cases.size() - strata.size();
    all_.is_over_budget = all_.is_over_budget || found.is_out_of_runs;
    if (found.is_pending) return "the sampling has not finished";
    if (probability.runs == 0) return "no sampled run has met the assumptions";
    return found.is_out_of_runs ? "the budget of runs is spent"
                                : "too many runs fault, or go on for want of a horizon";
  }

  stats::Interval bounds_from_searches(std::size_t chance) {
    std::vector<stats::Interval> bounds;
    for (const Case& one : step_.cases) {
      const ChanceTasks& tasks = step_.checks[one.checks].chances[chance];
      Node unshown;
      const Outcome always = ask(*tasks.always, one, unshown);
      const Outcome never = ask(*tasks.never, one, unshown);
      if (always.hitch == Hitch::Vacuous && !step_.weights) continue;
      bounds.push_back({always.verdict == verify::Verdict::Holds ? 1.0 : 0.0,
                        never.verdict == verify::Verdict::Holds ? 0.0 : 1.0});
    }
    return combine(bounds, step_.weights);
  }

  /// In a comp, a premise that assumes less has another conditional distribution, so its bounds cannot be
  /// used.
  stats::Interval bounds_from_premises(const Statement& chance) const {
    std::vector<stats::Interval> bounds;
    for (const std::size_t premise : step_.claim.premises) {
      const Step& theirs = plan_.steps[premise];
      const std::optional<std::size_t> place = find_alike(theirs.chances, chance.clause.text);
      const std::vector<Probability>& known = all_.nodes[premise].probabilities;
      bounds.push_back(place && *place < known.size() ? known[*place].bounds : stats::Interval{0, 1});
      const auto is_assumed = [&](const Statement& one) {
        return find_alike(theirs.assumptions, one.clause.text).has_value();
      };
      if (step_.claim.rule == Rule::Comp && place && std::ranges::all_of(step_.assumptions, is_assumed) &&
          !differ_by_horizon(step_, theirs, chance))
        return bounds.back();
    }
    return step_.claim.rule == Rule::Split ? combine(bounds, step_.weights) : stats::Interval{0, 1};
  }

  struct Coverage {
    bool is_met = false;
    std::optional<Outcome> obstacle;
  };

  const Plan& plan_;
  const Step& step_;
  std::size_t place_;
  const Sampling& sampling_;
  verify::Docket& docket_;
  Assessment& all_;
  const std::vector<Evidence>& evidence_;
  Evidence& own_;
  Node node_;
  std::string gap_;  // The first reason why the claim is not proved.
  std::string doubt_;  // Why no run is known to satisfy the claim's assumptions.
  std::vector<Coverage> covered_;
};

std::vector<Support> supports_of(const Plan& plan) {
  std::vector<Support> supports;
  const Claim& root = plan.steps.back().claim;
  supports.reserve(root.assumptions.size());
  for (const Span& assumed : root.assumptions)
    supports.push_back({"assumption", root.name, std::string(assumed.text())});
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    for (const Span& restricted : step->claim.restrictions)
      supports.push_back({"restriction", step->claim.name, std::string(restricted.text())});
    supports.insert(supports.end(), step->supports.begin(), step->supports.end());
    if (!is_taken_on_trust(*step)) continue;
    // No check has shown that the premises' assumptions follow from those of the claim, so they are listed
    // too.
    for (const std::size_t premise : step->claim.premises) {
      const Claim& theirs = plan.steps[premise].claim;
      for (const Span& assumed : theirs.assumptions) {
        const auto is_alike = [&](const Span& own) { return say_the_same(own.text(), assumed.text()); };
        if (std::ranges::none_of(step->claim.assumptions, is_alike))
          supports.push_back({"assumption", theirs.name, std::string(assumed.text())});
      }
    }
  }
  return supports;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"unproven", "valid", "invalid"};
  return names.at(static_cast<std::size_t>(verdict));
}

verify::Conjecture refutation_of(const Step& step) {
  return {step.stage->model, *step.hypothesis, all_of(step.stage->pool(), clauses_of(step.assertions))};
}

Assessment assess(const Plan& plan, const Standards& standards, verify::Docket& docket) {
  Assessment all{std::vector<Node>(plan.steps.size()), plan.steps.size() - 1, supports_of(plan)};
  std::size_t strata = 0;
  for (const Step& step : plan.steps) {
    for (std::size_t chance = 0; chance < step.chances.size(); ++chance)
      strata += strata_of(step, chance).size();
  }
  if (strata > 0) all.confidence = standards.confidence;
  const Sampling sampling{(1 - standards.confidence) / static_cast<double>(std::max<std::size_t>(strata, 1)),
                          standards.half_width, standards.runs};
  std::vector<Evidence> evidence(plan.steps.size());
  for (std::size_t place = 0; place < plan.steps.size(); ++place) {
    Node node = Judge(plan, place, sampling, docket, all, evidence).judge();
    all.nodes[place] = std::move(node);
  }
  all.is_over_budget = all.is_over_budget && all.verdict() == Verdict::Unproven;
  return all;
}

}  // namespace assay::argument
