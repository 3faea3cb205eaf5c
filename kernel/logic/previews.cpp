#include "kernel/logic/previews.h"

#include <tuple>

#include "kernel/logic/diagrams.h"

namespace assay::logic {
namespace {

/// A term is copied for each offset at which it is needed, and nesting can multiply these copies.
constexpr std::size_t max_copies = 10'000;

class PreviewRewriter {
 public:
  PreviewRewriter(Terms& terms, double max_reach) : terms_(terms), max_reach_(max_reach) {}

  /// Returns a term which says that `id` holds `offset` steps ahead. `is_repeated` says whether it may be
  /// evaluated at more than one step of a run.
  TermId rewrite(TermId id, double offset, bool is_repeated) {
    if (is_negative(id)) return !rewrite(!id, offset, is_repeated);
    if (terms_.reach(id) <= max_reach_) return terms_.preview(id, offset);
    const std::tuple key{id, offset, is_repeated};
    if (const auto known = copies_.find(key); known != copies_.end()) return known->second;
    if (copies_.size() > max_copies) throw TooLarge();
    return copies_[key] = rewrite(terms_[id], offset, is_repeated);
  }

 private:
  TermId rewrite(const Term& term, double offset, bool is_repeated) {
    if (term.kind == Term::Kind::Next) {
      return is_repeated ? rewrite(term.first, offset + term.steps, true)
                         : terms_.next(rewrite(term.first, offset, false), term.steps);
    }
    const bool is_until = term.kind == Term::Kind::Until;
    const TermId first = rewrite(term.first, offset, is_repeated || is_until);
    const TermId second = rewrite(term.second, offset, is_repeated || is_until);
    if (!is_until) return terms_.both(first, second);
    if (term.steps + terms_.reach(term.second) > max_reach_) return terms_.until(first, second, term.steps);
    // a U<=t b = (a U b) && F<=t b
    const TermId in_time = terms_.preview(terms_.until(TermId::True, term.second, term.steps), offset);
    return terms_.both(terms_.until(first, second, ir::infinity), in_time);
  }

  Terms& terms_;
  double max_reach_;
  std::map<std::tuple<TermId, double, bool>, TermId> copies_;
};

}  // namespace

TermId with_previews(Terms& terms, TermId formula, double max_reach) {
  return PreviewRewriter(terms, max_reach).rewrite(formula, 0, false);
}

}  // namespace assay::logic
