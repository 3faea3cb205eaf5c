#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/logic/query.h"
#include "kernel/syntax/expression.h"

/// PRISM files as they were written. A name is the span that spells it.
namespace assay::prism::ast {

using syntax::Expression;

struct Constant {
  Span name;
  ir::Type type;
  std::optional<Expression> value;  ///< Without one, it is open: the command line must give it.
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
  std::vector<Expression> range;  ///< Both ends, or empty.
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
  std::optional<Span> base;  ///< If it is a renamed copy, which has nothing of its own but `renames`.
  std::vector<Rename> renames;
};

struct RewardItem {
  bool for_jumps = false;
  std::optional<Span> action;
  Expression guard, value;
  Span span;
};

struct Rewards {
  std::optional<Span> name;
  std::vector<RewardItem> items;
};

struct System {
  enum class Kind : std::uint8_t { Module, Synchronise, Interleave, SynchroniseOn, Hide, Rename };

  Kind kind;
  std::vector<Span> names;  ///< The module, or the actions; for Rename, old and new ones in turn.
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
  Expression body;  ///< Queries in it are parsed only when it is chosen.
};

struct Properties {
  Declarations declarations;
  std::vector<Property> properties;
};

/// `P=? [ ... ]`, `R=? [ ... ]`, or what is to be verified.
struct Query {
  enum class Kind : std::uint8_t { Probability, Reach, Cumulative, Instant, LongRunShare, LongRunReward };

  Kind kind;
  Span head;                            ///< The `P` or `R`.
  std::optional<Expression> structure;  ///< The name or number of the rewards.
  Expression operand;                   ///< The path formula, the goal or the time.
  logic::Quantifier quantifier = logic::Quantifier::Chance;
  Span relation;  ///< Of a threshold, as is the next.
  std::optional<Expression> bound;
  Optimum optimum = Optimum::None;  ///< As written.
  std::optional<Span> filter;       ///< The `min` or `max` of `{"init"}{max}`.
  Span span;
};

/// `filter(max, ..., "init")`.
struct Filter {
  Span name;
  Expression operand;
};

}  // namespace assay::prism::ast
