#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <variant>

#include "kernel/frontends/prism/ast.h"
#include "kernel/support/diagnostic.h"

/// Name resolution and expression lowering for the PRISM language.
namespace assay::prism {

/// The identifiers that a renamed copy of a module replaces. All are replaced simultaneously.
class Renaming {
 public:
  explicit Renaming(const std::vector<ast::Rename>& renames);

  bool renames(const Span& name) const { return new_names_.contains(name.text()); }
  Span operator()(const Span& name) const { return renames(name) ? new_names_.at(name.text()) : name; }

 private:
  std::map<std::string_view, Span> new_names_;
};

/// Where an expression occurs. This decides which names it may use, and how they are renamed.
struct PrismContext {
  const Renaming* renaming = nullptr;
  bool allows_variables = true;
  bool allows_labels = false;

  auto operator<=>(const PrismContext&) const = default;
};

inline constexpr PrismContext property_context{.allows_labels = true};

/// The names of a model in another language, each with a function that lowers it. Such a name may be written
/// in quotation marks, like a label. It must be, unless it is a PRISM identifier.
using ForeignNames = std::map<std::string, std::function<ir::ExprId()>, std::less<>>;

/// The symbol table of a model and its properties, which also lowers expressions. Each constant, formula and
/// label is expanded when it is first used, so declarations can come in any order. The syntax trees must
/// outlive the scope. Every method may throw InputError.
class PrismScope {
 public:
  explicit PrismScope(ir::Model& model, ForeignNames foreign_names = {})
      : model_(model), foreign_names_(std::move(foreign_names)) {}

  /// Sets the value of an open constant for all expressions that are lowered from now on.
  void set_constant(const ast::Constant& constant, ir::Value value);

  void declare(const ast::Declarations& declarations, Diagnostics& errors);
  /// A variable's name is declared first. Its id is defined later, when its range has been evaluated.
  void declare_variable(const Span& name);
  void define_variable(const Span& name, ir::VarId id);
  void define_label(std::string_view name, ir::ExprId condition) { built_in_labels_[name] = condition; }
  /// Makes the query at this span lower to `value`, so that an expression can contain it.
  void define_query_value(const Span& query, ir::ExprId value) { query_values_[query.text().data()] = value; }
  /// Reports the errors in constants, formulas and labels, even in those that nothing uses.
  void check(const ast::Declarations& declarations, Diagnostics& errors);

  ir::ExprId lower(const ast::Expression& expression, const PrismContext& context);
  ir::ExprId lower(const ast::Expression& expression, ir::Type type, const PrismContext& context);
  ir::Value evaluate(const ast::Expression& expression, ir::Type type, const Renaming* renaming = nullptr);
  ir::VarId variable(const Span& name) const;

 private:
  struct Variable {
    ir::VarId id{};
  };
  using Symbol = std::variant<const ast::Constant*, const ast::Definition*, Variable>;

  void declare(const Span& name, Symbol symbol);
  const Symbol& find(const Span& name) const;

  ir::ExprId lower_literal(const ast::Expression& literal);
  ir::ExprId lower_name(const Span& written, const PrismContext& context);
  ir::ExprId lower_label(const Span& name, const PrismContext& context);
  ir::ExprId lower_constant(const ast::Constant& constant);
  ir::ExprId lower_formula(const ast::Definition& formula, const PrismContext& context);
  /// Lowers a definition once for each context and caches the result. Rejects a recursive definition.
  template <class Lower>
  ir::ExprId expand(const Span& name, const PrismContext& context, Lower lower);

  ir::Model& model_;
  ForeignNames foreign_names_;
  std::map<const ast::Constant*, ir::Value> open_constants_;
  std::map<std::string_view, Symbol> symbols_;
  std::map<std::string_view, const ast::Definition*> labels_;
  std::map<std::string_view, ir::ExprId> built_in_labels_;
  std::map<const char*, ir::ExprId> query_values_;
  // An entry has no value while its definition is being lowered.
  std::map<std::pair<const Span*, PrismContext>, std::optional<ir::ExprId>> expansions_;
  int depth_ = 0;
};

}  // namespace assay::prism
