#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <variant>

#include "kernel/base/diagnostic.h"
#include "kernel/front/prism/ast.h"

namespace assay::prism {

/// The identifiers that a module's copy replaces, all at once.
class Renaming {
 public:
  explicit Renaming(const std::vector<ast::Rename>& renames);

  bool renames(const Span& name) const { return new_names_.contains(name.text()); }
  Span operator()(const Span& name) const { return renames(name) ? new_names_.at(name.text()) : name; }

 private:
  std::map<std::string_view, Span> new_names_;
};

/// Where an expression stands, which decides what its names may mean.
struct Place {
  const Renaming* renaming = nullptr;
  bool sees_variables = true;
  bool sees_labels = false;

  auto operator<=>(const Place&) const = default;
};

inline constexpr Place in_property{.sees_labels = true};

/// The names of a model and its properties. Lowers expressions, expanding each constant, formula and
/// label when it is first used, so that declarations can come in any order. It refers to the syntax
/// trees that it is given, and everything in it throws InputError.
class Scope {
 public:
  explicit Scope(ir::Model& model) : model_(model) {}

  /// Gives an open constant its value for all that is lowered from now on.
  void set_constant(const ast::Constant& constant, ir::Value value);

  void declare(const ast::Declarations& declarations, Diagnostics& errors);
  /// A variable's name comes first, and its id once its range has been worked out.
  void declare_variable(const Span& name);
  void define_variable(const Span& name, ir::VarId id);
  void define_label(std::string_view name, ir::ExprId condition) { built_in_labels_[name] = condition; }
  /// Lets the query that is written there stand in an expression.
  void define_answer(const Span& query, ir::ExprId value) { answers_[query.text().data()] = value; }
  /// Reports what is wrong in constants, formulas and labels, even if nothing uses them.
  void check(const ast::Declarations& declarations, Diagnostics& errors);

  ir::ExprId lower(const ast::Expression& expression, const Place& place);
  ir::ExprId lower(const ast::Expression& expression, ir::Type type, const Place& place);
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
  ir::ExprId lower_name(const Span& written, const Place& place);
  ir::ExprId lower_label(const Span& name, const Place& place);
  ir::ExprId lower_constant(const ast::Constant& constant);
  ir::ExprId lower_formula(const ast::Definition& formula, const Place& place);
  /// Lowers a definition once for each place, and catches one that rests on itself.
  template <class Lower>
  ir::ExprId expand(const Span& name, const Place& place, Lower lower);

  ir::Model& model_;
  std::map<const ast::Constant*, ir::Value> open_constants_;
  std::map<std::string_view, Symbol> symbols_;
  std::map<std::string_view, const ast::Definition*> labels_;
  std::map<std::string_view, ir::ExprId> built_in_labels_;
  std::map<const char*, ir::ExprId> answers_;
  std::map<std::pair<const Span*, Place>, std::optional<ir::ExprId>> expansions_;  // Empty while under way.
  int depth_ = 0;
};

}  // namespace assay::prism
