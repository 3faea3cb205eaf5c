#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/logic/query.h"
#include "kernel/support/syntax/expression.h"

/// The syntax trees of PRISM model files and property files. A name is stored as its span in the source.
namespace assay::prism::ast {

using syntax::Expression;

struct Constant {
  Span name;
  ir::Type type;
  std::optional<Expression>
      value;  ///< Empty for an open constant, whose value must come from the option `const`.
};

/// A formula or a label.
struct Definition {
  Span name;
  Expression body;
};

/// What model files and property files can both declare.
struct Declarations {
  std::vector<Constant> constants;
  std::vector<Definition> formulas, labels;
};

struct Variable {
  Span name;
  ir::Type type;
  std::vector<Expression> range;  ///< {low, high}, or empty.
  std::optional<Expression> initial;
};

struct Assignment {
  Span variable;
  Expression value;
  Span span;
};

struct Branch {
  std::optional<Expression> weight;
  std::vector<Assignment> update;
};

struct Command {
  std::optional<Span> action;
  Expression guard;
  std::vector<Branch> branches;
  Span span;
};

struct Rename {
  Span from, to;
};

struct Module {
  Span name;
  std::vector<Variable> variables;
  std::vector<Command> commands;
  std::optional<Span> base;  ///< Set for a renamed copy of a module, which has only `renames` of its own.
  std::vector<Rename> renames;
};

struct RewardItem {
  bool is_transition_reward = false;
  std::optional<Span> action;
  Expression guard, value;
  Span span;
};

struct Rewards {
  std::optional<Span> name;
  std::vector<RewardItem> items;
};

/// A process-algebra expression in a `system ... endsystem` block.
struct System {
  enum class Kind : std::uint8_t { Module, Synchronise, Interleave, SynchroniseOn, Hide, Rename };

  Kind kind;
  std::vector<Span> names;  ///< The module or the actions. For Rename, old and new names alternate.
  std::vector<System> parts;
};

struct Model {
  ir::Time time = ir::Time::Discrete;
  bool is_mdp = false;
  Declarations declarations;
  std::vector<Variable> globals;
  std::vector<Module> modules;
  std::vector<Rewards> rewards;
  std::optional<Expression> initial_states;
  std::optional<System> system;
};

struct Property {
  std::optional<Span> name;
  Expression body;  ///< The queries in it are parsed only if the property is chosen.
};

struct Properties {
  Declarations declarations;
  std::vector<Property> properties;
};

/// A query such as `P=? [ ... ]` or `R=? [ ... ]`, or a formula to verify.
struct Query {
  enum class Kind : std::uint8_t {
    Probability,
    Reachability,
    Cumulative,
    Instantaneous,
    LongRunProbability,
    LongRunReward
  };

  Kind kind;
  Span operator_token;                         ///< The first token, such as `P` or `Rmax`.
  std::optional<Expression> reward_structure;  ///< The name or number of the reward structure.
  Expression operand;                          ///< The path formula, the goal or the time.
  logic::Quantifier quantifier = logic::Quantifier::Quantitative;
  Span relation;  ///< For a threshold such as `P>=0.9`, the comparison with `bound`.
  std::optional<Expression> bound;
  Optimum optimum = Optimum::None;  ///< Only what is written. A threshold may imply one.
  std::optional<Span> filter;       ///< The `min` or `max` of `{"init"}{max}`.
  Span span;
};

/// A call such as `filter(max, ..., "init")`.
struct Filter {
  Span name;
  Expression operand;
};

}  // namespace assay::prism::ast
