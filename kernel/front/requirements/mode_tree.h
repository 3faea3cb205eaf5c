#pragma once

#include <functional>
#include <list>
#include <map>

#include "kernel/base/diagnostic.h"
#include "kernel/front/requirements/ast.h"

namespace assay::requirements {

struct Mode {
  const ast::Mode* syntax = nullptr;  ///< None for the root, which stands for the component.
  Mode* parent = nullptr;
  std::string path;  ///< "Running.Fast"
  std::list<Mode> children;
  Mode* initial = nullptr;
  std::uint32_t first_leaf = 0, last_leaf = 0;

  ir::ProcedureId enter{};  ///< Runs its own entry blocks.
  ir::ProcedureId leave{};  ///< Leaves the modes inside it, and then it.
  // Both are 0 while it is not active.
  std::map<double, ir::VarId> ages;    ///< Its ticks so far, by the count at which they stop.
  std::map<double, ir::VarId> phases;  ///< Its ticks so far, by the period at which they wrap.

  bool contains(const Mode& other) const;
};

/// The modes of one instance. A single variable numbers the innermost one that is active.
class ModeTree {
 public:
  ModeTree(const std::vector<ast::Mode>& modes, ir::Model& model, const std::string& variable_name,
           Diagnostics& errors);
  ModeTree(const ModeTree&) = delete;
  ModeTree& operator=(const ModeTree&) = delete;
  ~ModeTree() = default;

  Mode& root() { return root_; }
  ir::VarId variable() const { return *variable_; }
  /// Outer modes come first. The root is left out.
  const std::vector<Mode*>& all() const { return all_; }
  /// Its name if no other has that, and else its path.
  std::string_view name_of(const Mode& mode) const;

  /// By its name or the end of its path. Among namesakes, the one nearest to `from` is meant.
  /// Throws InputError if that leaves several.
  Mode* find(std::string_view name, const Span& where, const Mode* from) const;

  ir::ExprId is_active(const Mode& mode);
  /// Runs the block of whichever child of the mode is active.
  ir::Block dispatch(Mode& mode, const std::function<ir::Block(Mode&)>& block_of);
  /// Runs the block of each active mode, outer ones first.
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
