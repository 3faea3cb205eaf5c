#include "kernel/frontends/req/mode_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace assay::req {

bool ModeNode::contains(const ModeNode& other) const {
  return &other == this || (other.parent != nullptr && contains(*other.parent));
}

ModeTree::ModeTree(const std::vector<ast::Mode>& modes, ir::Model& model, const std::string& variable_name,
                   Diagnostics& errors)
    : model_(model) {
  if (modes.empty()) return;
  add_children(root_, modes, errors);
  std::vector<std::string> names;
  names.reserve(leaves_.size());
  for (const ModeNode* leaf : leaves_) names.emplace_back(name_of(*leaf));
  const ModeNode* initial = &root_;
  while (initial->initial != nullptr) initial = initial->initial;
  variable_ = model.add({.name = variable_name,
                         .type = ir::Type::Int,
                         .range = {0, static_cast<double>(root_.last_leaf)},
                         .initial = static_cast<double>(initial->first_leaf),
                         .enumerators = std::make_shared<const std::vector<std::string>>(std::move(names))});
}

void ModeTree::add_children(ModeNode& mode, const std::vector<ast::Mode>& children, Diagnostics& errors) {
  mode.first_leaf = static_cast<std::uint32_t>(leaves_.size());
  if (children.empty()) leaves_.push_back(&mode);
  std::set<std::string_view> names;
  for (const ast::Mode& written : children) {
    const std::string_view name = written.name.text();
    ModeNode& child = mode.children.emplace_back(
        ModeNode{&written, &mode, fmt::format("{}{}{}", mode.path, mode.path.empty() ? "" : ".", name)});
    child.enter = model_.add(ir::Procedure{"enter " + child.path, {}, written.name});
    child.leave = model_.add(ir::Procedure{"leave " + child.path, {}, written.name});
    all_.push_back(&child);
    for (const ModeNode* outer = &mode; outer != nullptr; outer = outer->parent)
      by_suffix_.emplace(
          std::string_view(child.path).substr(outer->path.empty() ? 0 : outer->path.size() + 1), &child);
    errors.attempt([&] {
      if (!names.insert(name).second)
        reject(written.name, fmt::format("there is already a mode '{}' here", name));
      if (written.is_initial && mode.initial != nullptr)
        reject(written.name, fmt::format("'{}' is already the initial mode here", mode.initial->path));
    });
    if (written.is_initial || children.size() == 1) mode.initial = &child;
    add_children(child, written.modes, errors);
  }
  if (!children.empty() && mode.initial == nullptr)
    errors.attempt([&] {
      reject(children.front().name, "none of the modes here is initial",
             "write `initial mode` for one of them");
    });
  mode.last_leaf = static_cast<std::uint32_t>(leaves_.size() - 1);
}

std::string_view ModeTree::name_of(const ModeNode& mode) const {
  const std::string_view name = mode.syntax->name.text();
  return by_suffix_.count(name) == 1 ? name : mode.path;
}

ModeNode* ModeTree::find(std::string_view name, const Span& where, const ModeNode* from) const {
  const auto [first, end] = by_suffix_.equal_range(name);
  if (first == end) return nullptr;
  if (std::next(first) == end) return first->second;
  // Search the siblings of `from` before its children, since most transitions stay on one level.
  std::vector<const ModeNode*> levels;
  if (from != nullptr && from->parent != nullptr) levels = {from->parent, from};
  for (const ModeNode* outer = from; outer != nullptr; outer = outer->parent) levels.push_back(outer);
  levels.push_back(&root_);
  for (const ModeNode* level : levels) {
    const std::string path = fmt::format("{}{}{}", level->path, level->path.empty() ? "" : ".", name);
    const auto found =
        std::find_if(first, end, [&](const auto& entry) { return entry.second->path == path; });
    if (found != end) return found->second;
  }
  reject(where, fmt::format("several modes are named '{}'", name),
         fmt::format("write {} or {}", first->second->path, std::next(first)->second->path));
}

ir::ExprId ModeTree::is_at_most(std::uint32_t leaf) {
  ir::ExprPool& pool = model_.expressions;
  return pool.binary(ir::BinaryOp::LessEqual, model_.read(*variable_), pool.constant(ir::Type::Int, leaf));
}

ir::ExprId ModeTree::is_active(const ModeNode& mode) {
  ir::ExprPool& pool = model_.expressions;
  if (mode.first_leaf == mode.last_leaf)
    return pool.binary(ir::BinaryOp::Equal, model_.read(*variable_),
                       pool.constant(ir::Type::Int, mode.first_leaf));
  const ir::ExprId not_past = is_at_most(mode.last_leaf);
  return mode.first_leaf == 0 ? not_past
                              : pool.both(pool.negation(is_at_most(mode.first_leaf - 1)), not_past);
}

ir::Block ModeTree::dispatch(ModeNode& mode, const std::function<ir::Block(ModeNode&)>& block_of) {
  std::vector<std::pair<const ModeNode*, ir::Block>> cases;
  for (ModeNode& child : mode.children) cases.emplace_back(&child, block_of(child));
  return dispatch_by_binary_search(cases);
}

ir::Block ModeTree::in_active_modes(const std::function<ir::Block(ModeNode&)>& block_of) {
  const std::function<ir::Block(ModeNode&)> with_inner = [&](ModeNode& mode) {
    ir::Block own = block_of(mode);
    return std::move(own) + dispatch(mode, with_inner);
  };
  return dispatch(root_, with_inner);
}

ir::Block ModeTree::dispatch_by_binary_search(std::span<std::pair<const ModeNode*, ir::Block>> cases) {
  if (cases.size() <= 1) return cases.empty() ? ir::Block{} : std::move(cases.front().second);
  const std::size_t half = cases.size() / 2;
  ir::Block block;
  block.push_back(
      {ir::If{is_at_most(cases[half - 1].first->last_leaf), dispatch_by_binary_search(cases.first(half)),
              dispatch_by_binary_search(cases.subspan(half))}});
  return block;
}

}  // namespace assay::req
