#pragma once

#include <list>
#include <map>
#include <variant>

#include "kernel/frontends/req/history_recorder.h"
#include "kernel/frontends/req/mode_tree.h"
#include "kernel/frontends/req/typing.h"

/// The symbol tables of a .req model, one for each instance of a component, and the state that they share.
/// The top level of the model is the outermost instance. ast.h lists the terms of the language.
namespace assay::req {

class InstanceScope;
class Instrumentation;

/// The limit on nested branches. Each `else if` counts as a level, since the engines recurse into it.
inline constexpr int max_branch_depth = 1500;

/// The state that all instances of a model share while it is lowered.
struct LoweringWorkspace {
  const ast::Specification& specification;
  ir::Model& model;
  std::map<const ast::Constant*, ir::Value> settings;  ///< The values that the user has given to constants.
  bool is_exhaustive = false;                          ///< The model will be verified, and not simulated.
  Instrumentation* instrumentation = nullptr;  ///< It is set only for lint, diagrams and test generation.

  HistoryRecorder recorder{model};  ///< Keeps the past values that `last` and `duration` read.
  Diagnostics errors;
  std::optional<ir::Period> tick;         ///< The period of the model, once it has been evaluated.
  bool entry_blocks_use_history = false;  ///< Whether the entry block of some mode reads a past value.
  // The depths of the recursions in progress, which detect cycles and limit nesting.
  int tick_evaluation_depth = 0, depth = 0, branch_depth = 0;
  // What has been generated so far, for the limits on the size of a model.
  std::size_t instances = 0, statements = 0, expanded_terms = 0;

  /// Throws InputError if `count` more variables would exceed the model's limit. The count may be too large
  /// for any integer type.
  void check_variable_limit(double count, const Span& where) const;
  /// Adds to the number of statements. Past the limit it throws all errors collected so far, since every
  /// further statement would only add another.
  void count_statements(double count, const Span& where);
  ir::VarId add_scratch(ir::Type type, const ir::Range& range);
  /// Returns a new Boolean with an unknown value, to replace a condition that cannot be instrumented.
  ir::ExprId unknown_condition();
};

/// A variable, an input or a port of one instance.
struct VariableSymbol {
  const ast::Variable* syntax;
  InstanceScope* owner;
  ReqType type{};
  ir::Array variables{};
  std::optional<ir::VarId> present;  ///< For a port: whether it has received or sent a message in this tick.

  ast::Variable::Kind kind() const { return syntax->kind; }
  /// If the declaration had an error, throws an InputError without a message, as it was already reported.
  void require_declared() const {
    if (variables.size == 0) throw InputError({});
  }
};

struct ConstantSymbol {
  const ast::Constant* syntax;
  InstanceScope* owner;
  const ast::Expression* argument = nullptr;  ///< The value given in the declaration of the instance.
  std::optional<TypedTerm> value;
  int evaluation_depth = 0;
};

struct LabelSymbol {
  const ast::Definition* syntax;
  InstanceScope* owner;
};

struct EnumeratorSymbol {
  const EnumType* enumeration;
  std::uint32_t number;
  const EnumType* conflicting_enum =
      nullptr;  ///< Another enum with a value of this name, which makes it ambiguous.
};

using ReqSymbol = std::variant<VariableSymbol, ConstantSymbol, LabelSymbol, EnumeratorSymbol>;

/// The symbol table of one instance or of the top level. It owns the scopes of the inner instances. The
/// syntax trees must outlive it. Lookups that must succeed throw InputError.
class InstanceScope {
 public:
  /// Builds the scope of the top level. Errors in declarations are collected in the workspace.
  explicit InstanceScope(LoweringWorkspace& workspace);
  InstanceScope(InstanceScope& parent, const ast::Instance& declaration, const ast::Component& component);
  InstanceScope(const InstanceScope&) = delete;
  InstanceScope& operator=(const InstanceScope&) = delete;
  ~InstanceScope() = default;

  LoweringWorkspace& workspace() const { return workspace_; }
  ir::Model& model() const { return workspace_.model; }
  const ast::Component& syntax() const { return syntax_; }
  const ast::Instance* declaration() const { return declaration_; }
  InstanceScope* parent() const { return parent_; }
  InstanceScope& top() { return parent_ != nullptr ? parent_->top() : *this; }
  std::list<InstanceScope>& children() { return children_; }
  /// Returns the prefix of the instance's names, such as "pump.". It is empty for the top level.
  const std::string& prefix() const { return prefix_; }
  /// Prepares one instance to be tested or analysed on its own. Call this on the top level. It finds the
  /// instance by its own name or by that of its component, and makes it the root of the model. The instance
  /// loses its prefix, and the environment drives its in ports.
  InstanceScope& isolate(const std::string& name);
  bool is_isolated() const { return parent_ != nullptr && prefix_.empty(); }

  /// Visits this scope and all scopes inside it, in preorder.
  void for_each_instance(const std::function<void(InstanceScope&)>& visit);

  /// Searches this scope, inner instances, and the top level's constants and enumerators. May return null.
  ReqSymbol* find(std::string_view name);
  [[noreturn]] void reject_unknown(const Span& name, std::vector<std::string> extra_suggestions);
  VariableSymbol& variable(const Span& name);
  /// Returns the variables, inputs and ports of this scope alone, in source order.
  std::vector<VariableSymbol*>& variables() { return variables_; }
  /// Returns the function and the scope that declares it, or two nulls.
  std::pair<const ast::Function*, InstanceScope*> find_function(std::string_view name);
  std::vector<std::string> function_names();
  const ast::Module& module(const Span& name) const;
  const EnumType* find_enumeration(std::string_view name) {
    return top().enumerations_.contains(name) ? &top().enumerations_.at(name) : nullptr;
  }

  /// Builds the mode tree, and adds the variable that holds the active mode.
  void build_mode_tree();
  ModeTree& modes() { return *modes_; }
  /// Finds a mode of this instance or of an inner instance. `from` is the mode in which the name is written.
  std::pair<ModeTree*, ModeNode*> mode(const Span& name, const ModeNode* from);

 private:
  void declare_all();
  void declare(const Span& name, ReqSymbol symbol);
  void declare(const ast::Enum& written);
  void add_instance(const ast::Instance& instance);
  void bind_arguments();
  ReqSymbol* find_inside(std::string_view name);
  void list_names(std::vector<std::string>& names, std::size_t prefix_size);
  /// Splits a dotted name into the inner instance that it starts with, and the rest of the name.
  std::pair<InstanceScope*, std::string_view> descend(std::string_view name);

  LoweringWorkspace& workspace_;
  const ast::Component& syntax_;
  InstanceScope* parent_ = nullptr;
  const ast::Instance* declaration_ = nullptr;
  std::string prefix_;
  std::map<std::string, ReqSymbol, std::less<>> symbols_;
  std::map<std::string_view, EnumType> enumerations_;
  std::map<std::string_view, const ast::Function*> functions_;
  std::map<std::string_view, const ast::Module*> modules_;
  std::map<std::string_view, const ast::Component*> components_;
  std::map<std::string_view, InstanceScope*> instances_;
  std::list<InstanceScope> children_;
  std::vector<VariableSymbol*> variables_;
  std::optional<ast::Instance> synthetic_instance_;  // Used to isolate a component that has no instance.
  std::optional<ModeTree> modes_;
};

}  // namespace assay::req
