#pragma once

#include <functional>
#include <list>
#include <map>

#include "kernel/frontends/req/ast.h"
#include "kernel/support/diagnostic.h"

/// The hierarchy of an instance's modes, which are the states of a statechart. The *leaves* (innermost modes)
/// are numbered depth first, so each mode covers an interval of leaf numbers, and a range test decides
/// whether it is active.
namespace assay::req {

/// One mode, with the IR procedures and timers that belong to it.
struct ModeNode {
  const ast::Mode* syntax = nullptr;  ///< Null for the root, which represents the component itself.
  ModeNode* parent = nullptr;
  std::string path;  ///< The qualified name, such as "Running.Fast".
  std::list<ModeNode> children;
  ModeNode* initial = nullptr;
  std::uint32_t first_leaf = 0, last_leaf = 0;

  ir::ProcedureId enter{};  ///< Runs the entry blocks of this mode only.
  ir::ProcedureId leave{};  ///< Leaves the active inner modes, and then this mode.
  // These variables count the ticks since the mode was entered. They are 0 while it is not active.
  std::map<double, ir::VarId> age_counters;    ///< Keyed by the count at which the counter saturates.
  std::map<double, ir::VarId> phase_counters;  ///< Keyed by the period at which the counter wraps around.

  bool contains(const ModeNode& other) const;
};

/// The modes of one instance. A single IR variable holds the number of the active leaf.
class ModeTree {
 public:
  ModeTree(const std::vector<ast::Mode>& modes, ir::Model& model, const std::string& variable_name,
           Diagnostics& errors);
  ModeTree(const ModeTree&) = delete;
  ModeTree& operator=(const ModeTree&) = delete;
  ~ModeTree() = default;

  ModeNode& root() { return root_; }
  ir::VarId variable() const { return *variable_; }
  /// Returns all modes except the root. Each mode precedes its inner modes.
  const std::vector<ModeNode*>& all() const { return all_; }
  /// Returns the mode's name if that is unique, and otherwise its path.
  std::string_view name_of(const ModeNode& mode) const;

  /// Finds a mode by its name or by a suffix of its path, and returns null if there is none. Among several
  /// matches, it prefers the one nearest to `from`. Throws InputError if the name is still ambiguous.
  ModeNode* find(std::string_view name, const Span& where, const ModeNode* from) const;

  ir::ExprId is_active(const ModeNode& mode);
  /// Returns code that runs the block of the mode's active child.
  ir::Block dispatch(ModeNode& mode, const std::function<ir::Block(ModeNode&)>& block_of);
  /// Returns code that runs the block of each active mode, from the outermost to the innermost.
  ir::Block in_active_modes(const std::function<ir::Block(ModeNode&)>& block_of);

 private:
  void add_children(ModeNode& mode, const std::vector<ast::Mode>& children, Diagnostics& errors);
  ir::Block dispatch_by_binary_search(std::span<std::pair<const ModeNode*, ir::Block>> cases);
  ir::ExprId is_at_most(std::uint32_t leaf);

  ir::Model& model_;
  ModeNode root_;
  std::vector<ModeNode*> all_;
  std::vector<const ModeNode*> leaves_;
  std::multimap<std::string_view, ModeNode*> by_suffix_;
  std::optional<ir::VarId> variable_;
};

}  // namespace assay::req
