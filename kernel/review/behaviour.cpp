// Lint checks for transitions that overlap or can never fire, and for branches that can never be taken.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/review/checks.h"

namespace assay::review {
namespace {

using Question = Inquest::Question;
using Transition = Anatomy::Transition;
using Answer = Inquest::Answer;

// A transition with more earlier competitors is checked against all of them at once, and reported with only
// one.
constexpr std::size_t most_paired = 8;

/// Maps the variable that stores each decision's outcome to the condition that it is computed from.
std::map<ir::ExprId, ir::ExprId> meanings_of_verdicts(Anatomy& anatomy) {
  std::map<ir::ExprId, ir::ExprId> meanings;
  for (const Anatomy::Decision& decision : anatomy.decisions) {
    for (const Anatomy::Evaluation& evaluation : decision.evaluations)
      meanings[anatomy.model.read(evaluation.verdict)] = evaluation.outcome;
  }
  return meanings;
}

void watch_too(ir::Block& block, const std::map<ir::SiteId, std::vector<ir::ExprId>>& wanted) {
  for (ir::Statement& statement : block) {
    if (auto* probe = std::get_if<ir::Probe>(&statement.node);
        probe != nullptr && wanted.contains(probe->site))
      probe->watched = wanted.at(probe->site);
    if (auto* branch = std::get_if<ir::If>(&statement.node)) {
      watch_too(branch->then, wanted);
      watch_too(branch->otherwise, wanted);
    }
  }
}

/// Transitions with the same source and priority, each with its condition.
using Rivals = std::vector<std::pair<const Transition*, ir::ExprId>>;

Conclusion on_overlap(const Anatomy& anatomy, const Rivals& rivals, const Transition& second,
                      const Question* both) {
  return [&anatomy, rivals, &second, both](Findings& findings) {
    if (both->answer < Answer::Undecided) return;
    reach::Bench bench(anatomy.model);
    for (const auto& [id, value] : both->witness) bench.set(id, value);
    const Transition& first =
        *std::ranges::max(rivals, {}, [&](const auto& rival) { return bench.holds(rival.second); }).first;
    const std::vector subjects{anatomy.modes[first.source].name, anatomy.modes[first.target].name,
                               anatomy.modes[second.target].name};
    const std::string claim =
        fmt::format("the transitions from '{}' to '{}' and to '{}' can be enabled at once", subjects[0],
                    subjects[1], subjects[2]);
    if (both->answer >= Answer::Possible) {
      findings.push_back({"overlapping-transitions", both->answer == Answer::Seen ? error : warning, subjects,
                          second.span, fmt::format("{}: {}", claim, both->evidence()),
                          "make them exclusive, or give them priorities or weights", both->witness});
    } else {
      findings.push_back(undecided(subjects, second.span, claim));
    }
  };
}

}  // namespace

/// The conditions of one priority are evaluated consecutively, so the probe of the later one can test both.
void ask_of_overlaps(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions) {
  const std::map<ir::ExprId, ir::ExprId> meanings = meanings_of_verdicts(anatomy);
  const auto meaning = [&](const Transition& t) {
    return meanings.contains(t.enabled.condition) ? meanings.at(t.enabled.condition) : t.enabled.condition;
  };
  ir::ExprPool& pool = anatomy.model.expressions;
  std::map<std::pair<std::size_t, double>, Rivals> rivals;
  std::map<ir::SiteId, std::vector<ir::ExprId>> watched;
  for (const Transition& second : anatomy.transitions) {
    const bool is_in_error =
        !meanings.contains(second.enabled.condition) && !pool.constant_value(second.enabled.condition);
    if (second.is_weighted || is_in_error) continue;
    Rivals& earlier = rivals[{second.source, second.priority}];
    watched[second.enabled.site] = {second.enabled.condition, meaning(second)};
    const std::size_t at_once = earlier.size() > most_paired ? earlier.size() : 1;
    for (std::size_t i = 0; i < earlier.size(); i += at_once) {
      const auto some = std::span(earlier).subspan(i, at_once);
      std::vector<ir::ExprId> conditions(at_once);
      std::ranges::transform(some, conditions.begin(), [](const auto& rival) { return rival.second; });
      const ir::ExprId both =
          watched[second.enabled.site].emplace_back(pool.both(meaning(second), pool.any_of(conditions)));
      conclusions.push_back(
          on_overlap(anatomy, {some.begin(), some.end()}, second,
                     inquest.ask({.wish = {{second.enabled.site, both}}, .is_hazard = true})));
    }
    earlier.emplace_back(&second, meaning(second));
  }
  for (ir::Procedure& procedure : anatomy.model.procedures) watch_too(procedure.body, watched);
}

std::vector<const Question*> ask_of_transitions(Anatomy& anatomy, Inquest& inquest,
                                                Conclusions& conclusions) {
  const ir::ExprId at_all = anatomy.model.expressions.boolean(true);
  std::vector<const Question*> firings;
  for (const Transition& transition : anatomy.transitions) {
    const Question* has_turn = inquest.ask({{{transition.enabled.site, at_all}}});
    const Question* is_enabled = inquest.ask({{transition.enabled}});
    const Question* fires = firings.emplace_back(
        inquest.ask({.wish = {{transition.fired.site, at_all}}, .gate = transition.enabled.site}));
    if (transition.has_switch) continue;
    conclusions.emplace_back([=, &anatomy, &transition](Findings& findings) {
      const std::vector subjects{anatomy.modes[transition.source].name,
                                 anatomy.modes[transition.target].name};
      const std::string name = fmt::format("the transition from '{}' to '{}'", subjects[0], subjects[1]);
      if (fires->answer == Answer::Undecided)
        findings.push_back(undecided(subjects, transition.span, name + " can fire"));
      if (!fires->is_impossible()) return;
      std::string why =
          fmt::format("is always rolled back: the guard of '{}' cannot hold after it", subjects[1]);
      if (transition.is_weighted || !is_enabled->is_possible() || !transition.is_guarded)
        why = "can never fire";
      if (is_enabled->is_impossible()) why = "can never fire: its condition cannot hold when its turn comes";
      if (has_turn->is_impossible() &&
          anatomy.model.expressions.constant_value(transition.enabled.condition) != 0)
        why = "can never fire: another always comes first, or a fault does";
      findings.push_back(
          {"dead-transition", warning, subjects, transition.span, fmt::format("{} {}", name, why)});
    });
  }
  return firings;
}

void ask_of_branches(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions) {
  using Kind = Anatomy::Decision::Kind;
  struct Fork {
    const Anatomy::Decision* decision;
    std::array<std::vector<const Question*>, 2> ways;  // For each outcome, one query per instance.
  };
  std::map<std::tuple<const Source*, std::size_t, std::size_t>, Fork> forks;
  for (const Anatomy::Decision& decision : anatomy.decisions) {
    if (decision.has_switch || decision.kind == Kind::Value || decision.kind == Kind::Transition ||
        decision.kind == Kind::Guard)
      continue;
    Fork& fork = forks
                     .try_emplace({decision.span.source.get(), decision.span.begin, decision.span.end},
                                  Fork{&decision})
                     .first->second;
    for (const bool outcome : {false, true}) {
      Question question;
      if (decision.owner.kind == Anatomy::Owner::Kind::Module) question.module = decision.owner.place;
      for (const Anatomy::Evaluation& e : decision.evaluations)
        question.wish.push_back(
            {e.site, outcome ? e.outcome : anatomy.model.expressions.negation(e.outcome)});
      fork.ways.at(outcome ? 1 : 0).push_back(inquest.ask(std::move(question)));
    }
  }
  conclusions.emplace_back([forks, &anatomy](Findings& findings) {
    for (const auto& [place, fork] : forks) {
      const Anatomy::Decision& decision = *fork.decision;
      const std::string& owner = anatomy.name_of(decision.owner);
      for (const bool outcome : {false, true}) {
        const std::vector<const Question*>& way = fork.ways.at(outcome ? 1 : 0);
        // A branch inside dead code is not reported again.
        if ((!outcome && !decision.has_else) || std::ranges::any_of(way, &Question::is_possible) ||
            std::ranges::all_of(fork.ways.at(outcome ? 0 : 1),
                                [](const Question* q) { return q->answer <= Answer::Impossible; }))
          continue;
        if (std::ranges::all_of(way, &Question::is_impossible)) {
          findings.push_back({"dead-code",
                              warning,
                              {owner},
                              decision.span,
                              fmt::format("in '{}', this condition {}", owner,
                                          outcome ? "never holds, so what it guards is dead"
                                                  : "always holds, so the alternative is dead")});
        } else {
          findings.push_back(
              undecided({owner}, decision.span, fmt::format("this condition can be {}", outcome)));
        }
      }
    }
  });
}

}  // namespace assay::review
