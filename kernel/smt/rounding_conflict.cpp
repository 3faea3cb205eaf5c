#include "kernel/smt/rounding_conflict.h"

#include <algorithm>
#include <set>

namespace assay::smt {
namespace {

bool is_comparison(const z3::expr& term) {
  return term.is_bool() && term.num_args() > 0 && term.arg(0).is_arith();
}

/// The subterms that make the constraints true in a solution, grouped into components that share terms.
class Implicant {
 public:
  Implicant(std::span<const z3::expr> constraints, const RealEncoder& reals, TermValuation& solved)
      : solved_(solved) {
    for (std::vector pending(constraints.begin(), constraints.end()); !pending.empty();) {
      const z3::expr term = pending.back();
      pending.pop_back();
      if (!term.is_app() || !seen_.insert(term.id()).second) continue;
      const RealEncoder::AbstractedTerm* abstracted = reals.find_abstracted(term);
      if (abstracted != nullptr) abstracted_terms.emplace_back(term.id(), abstracted);
      if (is_comparison(term)) comparisons.push_back(term);
      const bool is_error =
          abstracted != nullptr && abstracted->kind == RealEncoder::AbstractedTerm::Kind::Rounded;
      for (const z3::expr& reason : is_error ? std::vector{abstracted->exact} : justifying_arguments(term)) {
        if (reason.is_numeral()) continue;
        if (reason.is_arith()) join(term.id(), reason.id());
        pending.push_back(reason);
      }
    }
  }

  unsigned component_of(unsigned term) {
    for (auto link = parents_.find(term); link != parents_.end(); link = parents_.find(term)) {
      if (const auto further = parents_.find(link->second); further != parents_.end())
        link->second = further->second;
      term = link->second;
    }
    return term;
  }

  std::vector<z3::expr> comparisons;
  /// Each is paired with the id of its Z3 term.
  std::vector<std::pair<unsigned, const RealEncoder::AbstractedTerm*>> abstracted_terms;

 private:
  /// Returns enough of the term's arguments to determine its value in the solution.
  std::vector<z3::expr> justifying_arguments(const z3::expr& term) {
    std::vector<z3::expr> arguments = arguments_of(term);
    if (term.is_ite()) return {arguments[0], arguments[solved_.holds(arguments[0]) ? 1 : 2]};
    for (std::size_t i = 0; i < arguments.size() && (term.is_and() || term.is_or() || term.is_implies());
         ++i) {
      const bool controlling_value = term.is_or() || (term.is_implies() && i == 1);
      if (solved_.holds(arguments[i]) == controlling_value) return {arguments[i]};
    }
    return arguments;
  }

  void join(unsigned a, unsigned b) {
    a = component_of(a);
    b = component_of(b);
    if (a != b) parents_[b] = a;
  }

  TermValuation& solved_;
  std::set<unsigned> seen_;
  std::unordered_map<unsigned, unsigned> parents_;  // A union-find forest over term ids.
};

}  // namespace

RoundingConflict find_conflict(std::span<const z3::expr> constraints, const RealEncoder& reals,
                               TermValuation& solved, TermValuation& computed) {
  Implicant implicant(constraints, reals, solved);
  std::set<unsigned> broken;
  for (const z3::expr& comparison : implicant.comparisons) {
    if (solved.holds(comparison) != computed.holds(comparison))
      broken.insert(implicant.component_of(comparison.id()));
  }
  RoundingConflict conflict;
  for (const z3::expr& comparison : implicant.comparisons) {
    if (broken.contains(implicant.component_of(comparison.id())))
      conflict.literals.push_back(solved.holds(comparison) ? comparison : !comparison);
  }
  for (const auto& [id, abstracted] : implicant.abstracted_terms) {
    if (broken.contains(implicant.component_of(id))) conflict.abstracted_terms.push_back(abstracted);
  }
  return conflict;
}

}  // namespace assay::smt
