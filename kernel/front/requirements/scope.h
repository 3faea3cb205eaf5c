#pragma once

#include <list>
#include <map>
#include <variant>

#include "kernel/front/requirements/mode_tree.h"
#include "kernel/front/requirements/recorder.h"
#include "kernel/front/requirements/typing.h"

namespace assay::requirements {

class Scope;
class Survey;

/// Each `else if` counts, since engines recurse into it.
inline constexpr int max_branch_depth = 1500;

/// What all the instances of a model share while it is lowered.
struct Workspace {
  const ast::Specification& specification;
  ir::Model& model;
  std::map<const ast::Constant*, ir::Value> settings;
  bool is_exhaustive = false;  ///< The model is to be verified, and not simulated.
  Survey* survey = nullptr;

  Recorder recorder{model};
  Diagnostics errors;
  std::optional<ir::Period> tick;
  int is_finding_tick = 0;
  bool entries_look_back = false;
  int depth = 0, branch_depth = 0;
  std::size_t instances = 0, statements = 0, expansions = 0;

  /// Throws InputError if the model has no room for that many more.
  void reserve_variables(double count, const Span& where) const;
  /// The same, but it throws all errors so far, since each further statement would add one.
  void count_statements(double count, const Span& where);
  ir::VarId add_scratch(ir::Type type, const ir::Range& range);
  /// For a survey: a condition of which nothing is known.
  ir::ExprId anything();
};

/// A variable, an input or a port of one instance.
struct Store {
  const ast::Variable* syntax;
  Scope* owner;
  Type type{};
  ir::Array variables{};
  std::optional<ir::VarId> present;  ///< Of a port: whether it has received, or sent, in this tick.

  ast::Variable::Kind kind() const { return syntax->kind; }
  /// Throws an InputError that says nothing if its declaration was in error, since that has been told.
  void require_declared() const {
    if (variables.size == 0) throw InputError({});
  }
};

struct Constant {
  const ast::Constant* syntax;
  Scope* owner;
  const ast::Expression* argument = nullptr;  ///< What the instance's declaration gives it.
  std::optional<Term> value;
  int is_under_way = 0;
};

struct Label {
  const ast::Definition* syntax;
  Scope* owner;
};

struct Enumerator {
  const Enumeration* enumeration;
  std::uint32_t number;
  const Enumeration* rival = nullptr;  ///< Another that has a value of this name.
};

using Symbol = std::variant<Store, Constant, Label, Enumerator>;

/// The names of one instance, or of the top level, and the instances inside it. It refers to the syntax
/// trees that it is given. Lookups throw InputError.
class Scope {
 public:
  /// Of the top level. What is declared wrongly is noted in the workspace.
  explicit Scope(Workspace& workspace);
  Scope(Scope& parent, const ast::Instance& declaration, const ast::Component& component);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() = default;

  Workspace& workspace() const { return workspace_; }
  ir::Model& model() const { return workspace_.model; }
  const ast::Component& syntax() const { return syntax_; }
  const ast::Instance* declaration() const { return declaration_; }
  Scope* parent() const { return parent_; }
  Scope& top() { return parent_ != nullptr ? parent_->top() : *this; }
  std::list<Scope>& children() { return children_; }
  /// "pump.", or empty for the top level.
  const std::string& prefix() const { return prefix_; }
  /// Of the top level: the instance with that name, or else of that component, taken out of its surroundings.
  /// It loses its prefix, and its in ports are left to the environment.
  Scope& isolate(const std::string& name);
  bool is_isolated() const { return parent_ != nullptr && prefix_.empty(); }

  /// This one and all inside it, outer ones first.
  void for_each_instance(const std::function<void(Scope&)>& visit);

  /// Its own names, those inside its instances, and the top level's constants and enumerators.
  Symbol* find(std::string_view name);
  [[noreturn]] void reject_unknown(const Span& name, std::vector<std::string> also_known);
  Store& store(const Span& name);
  /// Its own, in the order written.
  std::vector<Store*>& stores() { return stores_; }
  /// With the scope that it is declared in.
  std::pair<const ast::Function*, Scope*> find_function(std::string_view name);
  std::vector<std::string> function_names();
  const ast::Module& module(const Span& name) const;
  const Enumeration* find_enumeration(std::string_view name) {
    return top().enumerations_.contains(name) ? &top().enumerations_.at(name) : nullptr;
  }

  /// Adds the variable that holds the mode.
  void plant_modes();
  ModeTree& modes() { return *modes_; }
  /// Of this instance or one inside it.
  std::pair<ModeTree*, Mode*> mode(const Span& name, const Mode* from);

 private:
  void declare_all();
  void declare(const Span& name, Symbol symbol);
  void declare(const ast::Enum& written);
  void add_instance(const ast::Instance& instance);
  void take_arguments();
  Symbol* find_inside(std::string_view name);
  void list_names(std::vector<std::string>& names, std::size_t prefix_size);
  /// The instance that a dotted name leads into, and the rest of the name.
  std::pair<Scope*, std::string_view> descend(std::string_view name);

  Workspace& workspace_;
  const ast::Component& syntax_;
  Scope* parent_ = nullptr;
  const ast::Instance* declaration_ = nullptr;
  std::string prefix_;
  std::map<std::string, Symbol, std::less<>> symbols_;
  std::map<std::string_view, Enumeration> enumerations_;
  std::map<std::string_view, const ast::Function*> functions_;
  std::map<std::string_view, const ast::Module*> modules_;
  std::map<std::string_view, const ast::Component*> components_;
  std::map<std::string_view, Scope*> instances_;
  std::list<Scope> children_;
  std::vector<Store*> stores_;
  std::optional<ast::Instance> made_up_;  // For a component that is isolated and has no instance.
  std::optional<ModeTree> modes_;
};

}  // namespace assay::requirements
