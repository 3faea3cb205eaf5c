#include "kernel/logic/diagrams.h"

#include <algorithm>

namespace assay::logic {
namespace {

ir::ExprId select(ir::ExprPool& pool, ir::ExprId condition, ir::ExprId yes, ir::ExprId no) {
  if (yes == no) return yes;
  if (no == pool.boolean(false)) return pool.both(condition, yes);
  if (yes == pool.boolean(true)) return pool.either(condition, no);
  return pool.select(condition, yes, no);
}

}  // namespace

std::size_t Diagrams::Hash::operator()(const Choice& choice) const {
  std::size_t hash = 0;
  for (const Diagram part : choice) hash = hash * 1'000'003 + static_cast<std::size_t>(part);
  return hash;
}

Diagram Diagrams::choose(Diagram condition, Diagram yes, Diagram no) {
  if (condition == Diagram::True || yes == no) return yes;
  if (condition == Diagram::False) return no;
  if (yes == Diagram::True && no == Diagram::False) return condition;
  if (const auto known = choices_.find({condition, yes, no}); known != choices_.end()) return known->second;

  spend();
  const Question first = std::min({(*this)[condition].question, (*this)[yes].question, (*this)[no].question});
  const auto given = [&](Diagram Node::* answer) {
    const auto rest = [&](Diagram part) {
      return (*this)[part].question == first ? (*this)[part].*answer : part;
    };
    return choose(rest(condition), rest(yes), rest(no));
  };
  return choices_[{condition, yes, no}] = intern({first, given(&Node::yes), given(&Node::no)});
}

Diagram Diagrams::substitute(Diagram diagram, const std::function<Diagram(const Question&)>& replacement) {
  std::map<Diagram, Diagram> done{{Diagram::False, Diagram::False}, {Diagram::True, Diagram::True}};
  const std::function<Diagram(Diagram)> visit = [&](Diagram part) {
    if (const auto known = done.find(part); known != done.end()) return known->second;
    spend();
    const Node node = (*this)[part];
    const Choice choice{replacement(node.question), visit(node.yes), visit(node.no)};
    return done[part] = choose(choice[0], choice[1], choice[2]);
  };
  return visit(diagram);
}

std::set<Question> Diagrams::questions(Diagram diagram) const {
  std::set<Question> found;
  std::set<Diagram> seen{Diagram::False, Diagram::True};
  for (std::vector<Diagram> pending{diagram}; !pending.empty();) {
    const Diagram part = pending.back();
    pending.pop_back();
    if (!seen.insert(part).second) continue;
    const Node node = (*this)[part];
    found.insert(node.question);
    pending.insert(pending.end(), {node.yes, node.no});
  }
  return found;
}

ir::ExprId Diagrams::express(ir::ExprPool& pool, Diagram diagram,
                             const std::function<ir::ExprId(const Question&)>& answer,
                             const std::function<std::optional<ir::ExprId>(Diagram)>& leaf) const {
  std::map<Diagram, ir::ExprId> done;
  const std::function<ir::ExprId(Diagram)> visit = [&](Diagram part) {
    if (const auto known = done.find(part); known != done.end()) return known->second;
    if (const auto value = leaf(part)) return *value;
    const Node node = (*this)[part];
    const std::array operands{answer(node.question), visit(node.yes), visit(node.no)};
    return done[part] = select(pool, operands[0], operands[1], operands[2]);
  };
  return visit(diagram);
}

Diagram Diagrams::intern(const Node& node) {
  if (node.yes == node.no) return node.yes;
  const auto [entry, is_new] = ids_.try_emplace(node, static_cast<Diagram>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

void Diagrams::spend() {
  if (budget_ == 0) throw TooLarge();
  --budget_;
}

}  // namespace assay::logic
