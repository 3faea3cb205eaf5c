#pragma once

#include <functional>
#include <list>
#include <map>

#include "kernel/base/diagnostic.h"
#include "kernel/front/requirements/ast.h"

/// The hierarchy of an instance's modes, as in a statechart. Leaves are numbered depth first, so each mode
/// covers an interval of leaf numbers, and a range test decides whether it is active.
namespace assay::requirements {

struct Mode {
  const ast::Mode* syntax = nullptr;  ///< Null for the root, which represents the component itself.
  Mode* parent = nullptr;
  std::string path;  ///< The qualified name, such as "Running.Fast".
  std::list<Mode> children;
  Mode* initial = nullptr;
  std::uint32_t first_leaf = 0, last_leaf = 0;

  ir::ProcedureId enter{};  ///< Runs the entry blocks of this mode only.
  ir::ProcedureId leave{};  ///< Leaves the active inner modes, and then this mode.
  // These variables count the ticks since the mode was entered. They are 0 while it is not active.
  std::map<double, ir::VarId> ages;    ///< Keyed by the count at which the counter saturates.
  std::map<double, ir::VarId> phases;  ///< Keyed by the period at which the counter wraps around.

  bool contains(const Mode& other) const;
};

/// The modes of one instance. A single IR variable holds the number of the active leaf.
class ModeTree {
 public:
  ModeTree(const std::vector<ast::Mode>& modes, ir::Model& model, const std::string& variable_name,
           Diagnostics& errors);
  ModeTree(const ModeTree&) = delete;
  ModeTree& operator=(const ModeTree&) = delete;
  ~ModeTree() = default;

  Mode& root() { return root_; }
  ir::VarId variable() const { return *variable_; }
  /// Returns all modes except the root. Each mode precedes its inner modes.
  const std::vector<Mode*>& all() const { return all_; }
  /// Returns the mode's name if that is unique, and otherwise its path.
  std::string_view name_of(const Mode& mode) const;

  /// Finds a mode by its name or by a suffix of its path, and returns null if there is none. Among several
  /// matches, it prefers the one nearest to `from`. Throws InputError if the name is still ambiguous.
  Mode* find(std::string_view name, const Span& where, const Mode* from) const;

  ir::ExprId is_active(const Mode& mode);
  /// Returns code that runs the block of the mode's active child.
  ir::Block dispatch(Mode& mode, const std::function<ir::Block(Mode&)>& block_of);
  /// Returns code that runs the block of each active mode, from the outermost to the innermost.
  ir::Block in_active_modes(const std::function<ir::Block(Mode&)>& block_of);

 private:
  void grow(Mode& mode, const std::vector<ast::Mode>& children, Diagnostics& errors);
  ir::Block branch(std::span<std::pair<const Mode*, ir::Block>> cases);
  ir::ExprId is_at_most(std::uint32_t leaf);

  ir::Model& model_;
  Mode root_;
  std::vector<Mode*> all_;
  std::vector<const Mode*> leaves_;
  std::multimap<std::string_view, Mode*> by_suffix_;
  std::optional<ir::VarId> variable_;
};

}  // namespace assay::requirements
