#include "kernel/logic/lookahead.h"

#include <tuple>

#include "kernel/logic/bdd_manager.h"

namespace assay::logic {
namespace {

/// A term is copied for each offset at which it is needed, and nesting can multiply these copies.
constexpr std::size_t max_copies = 10'000;

class LookaheadRewriter {
 public:
  LookaheadRewriter(NnfTermPool& terms, double max_depth) : terms_(terms), max_depth_(max_depth) {}

  /// Returns a term which says that `id` holds `offset` steps ahead. `is_repeated` says whether it may be
  /// evaluated at more than one step of a run.
  NnfTermId rewrite(NnfTermId id, double offset, bool is_repeated) {
    if (is_negative(id)) return !rewrite(!id, offset, is_repeated);
    if (terms_.temporal_depth(id) <= max_depth_) return terms_.lookahead(id, offset);
    const std::tuple key{id, offset, is_repeated};
    if (const auto known = copies_.find(key); known != copies_.end()) return known->second;
    if (copies_.size() > max_copies) throw MonitorTooLarge();
    return copies_[key] = rewrite(terms_[id], offset, is_repeated);
  }

 private:
  NnfTermId rewrite(const NnfTerm& term, double offset, bool is_repeated) {
    if (term.kind == NnfTerm::Kind::Next) {
      return is_repeated ? rewrite(term.first, offset + term.steps, true)
                         : terms_.next(rewrite(term.first, offset, false), term.steps);
    }
    const bool is_until = term.kind == NnfTerm::Kind::Until;
    const NnfTermId first = rewrite(term.first, offset, is_repeated || is_until);
    const NnfTermId second = rewrite(term.second, offset, is_repeated || is_until);
    if (!is_until) return terms_.both(first, second);
    if (term.steps + terms_.temporal_depth(term.second) > max_depth_)
      return terms_.until(first, second, term.steps);
    // a U<=t b = (a U b) && F<=t b
    const NnfTermId in_time =
        terms_.lookahead(terms_.until(NnfTermId::True, term.second, term.steps), offset);
    return terms_.both(terms_.until(first, second, ir::infinity), in_time);
  }

  NnfTermPool& terms_;
  double max_depth_;
  std::map<std::tuple<NnfTermId, double, bool>, NnfTermId> copies_;
};

}  // namespace

NnfTermId with_lookaheads(NnfTermPool& terms, NnfTermId formula, double max_depth) {
  return LookaheadRewriter(terms, max_depth).rewrite(formula, 0, false);
}

}  // namespace assay::logic
