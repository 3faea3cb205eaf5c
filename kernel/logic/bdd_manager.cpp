#include "kernel/logic/bdd_manager.h"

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

std::size_t BddManager::Hash::operator()(const IteOperands& ite_operands) const {
  std::size_t hash = 0;
  for (const Bdd part : ite_operands) hash = hash * 1'000'003 + static_cast<std::size_t>(part);
  return hash;
}

Bdd BddManager::ite(Bdd condition, Bdd yes, Bdd no) {
  if (condition == Bdd::True || yes == no) return yes;
  if (condition == Bdd::False) return no;
  if (yes == Bdd::True && no == Bdd::False) return condition;
  if (const auto known = ite_cache_.find({condition, yes, no}); known != ite_cache_.end())
    return known->second;

  count_operation();
  const BddVariable first =
      std::min({(*this)[condition].variable, (*this)[yes].variable, (*this)[no].variable});
  const auto child = [&](Bdd Node::* answer) {
    const auto cofactor = [&](Bdd part) {
      return (*this)[part].variable == first ? (*this)[part].*answer : part;
    };
    return ite(cofactor(condition), cofactor(yes), cofactor(no));
  };
  return ite_cache_[{condition, yes, no}] = intern({first, child(&Node::yes), child(&Node::no)});
}

Bdd BddManager::substitute(Bdd bdd, const std::function<Bdd(const BddVariable&)>& replacement) {
  std::map<Bdd, Bdd> done{{Bdd::False, Bdd::False}, {Bdd::True, Bdd::True}};
  const std::function<Bdd(Bdd)> visit = [&](Bdd part) {
    if (const auto known = done.find(part); known != done.end()) return known->second;
    count_operation();
    const Node node = (*this)[part];
    const IteOperands ite_operands{replacement(node.variable), visit(node.yes), visit(node.no)};
    return done[part] = ite(ite_operands[0], ite_operands[1], ite_operands[2]);
  };
  return visit(bdd);
}

std::set<BddVariable> BddManager::support(Bdd bdd) const {
  std::set<BddVariable> found;
  std::set<Bdd> seen{Bdd::False, Bdd::True};
  for (std::vector<Bdd> pending{bdd}; !pending.empty();) {
    const Bdd part = pending.back();
    pending.pop_back();
    if (!seen.insert(part).second) continue;
    const Node node = (*this)[part];
    found.insert(node.variable);
    pending.insert(pending.end(), {node.yes, node.no});
  }
  return found;
}

ir::ExprId BddManager::to_expression(ir::ExprPool& pool, Bdd bdd,
                                     const std::function<ir::ExprId(const BddVariable&)>& answer,
                                     const std::function<std::optional<ir::ExprId>(Bdd)>& leaf) const {
  std::map<Bdd, ir::ExprId> done;
  const std::function<ir::ExprId(Bdd)> visit = [&](Bdd part) {
    if (const auto known = done.find(part); known != done.end()) return known->second;
    if (const auto value = leaf(part)) return *value;
    const Node node = (*this)[part];
    const std::array operands{answer(node.variable), visit(node.yes), visit(node.no)};
    return done[part] = select(pool, operands[0], operands[1], operands[2]);
  };
  return visit(bdd);
}

Bdd BddManager::intern(const Node& node) {
  if (node.yes == node.no) return node.yes;
  const auto [entry, is_new] = unique_table_.try_emplace(node, static_cast<Bdd>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

void BddManager::count_operation() {
  if (budget_ == 0) throw MonitorTooLarge();
  --budget_;
}

}  // namespace assay::logic
