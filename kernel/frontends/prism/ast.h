#pragma once

#include <algorithm>
#include <optional>
#include <variant>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/logic/query.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/syntax/expression.h"

/// The syntax trees of PRISM model files and property files. A name is stored as its span in the source.
namespace assay::prism::ast {

using syntax::Expression;

/// Whether the expression has a temporal operator outside the queries in it.
inline bool is_temporal(const Expression& formula) {
  return formula.kind == Expression::Kind::Temporal || std::ranges::any_of(formula.operands, is_temporal);
}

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
  bool is_markovian = false;  ///< It begins with `<>`, so its weights are rates.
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
  bool has_nondeterminism = false;  ///< It is an MDP or, in continuous time, a Markov automaton.
  Declarations declarations;
  std::vector<Variable> globals;
  std::vector<Module> modules;
  std::vector<Rewards> rewards;
  std::optional<Expression> initial_states;
  std::optional<System> system;
};

struct Property {
  std::optional<Span> name;
  Expression body;                  ///< The queries in it are parsed only if the property is chosen.
  std::optional<InputError> error;  ///< If the property has a syntax error, `body` has only its span.
};

struct Properties {
  Declarations declarations;
  std::vector<Property> properties;
};

/// A call such as `filter(max, ..., "init")`, or the braces in `P=? [ ... {"init"}{max} ]`.
struct Filter {
  Span name;
  Expression operand;
  std::optional<Expression> states;  ///< If it is empty, the filter is over all states.
  Span span;
};

/// A query such as `P=? [ ... ]` or `R=? [ ... ]`, or a formula to verify.
///
/// The `bounds` of a temporal operator are its reward bounds and then the ends of its time bound. A reward
/// bound is a List, whose token is the relation or `[`, and whose operands are the reward structure and the
/// ends.
struct Query {
  enum class Kind : std::uint8_t {
    Probability,
    Reachability,
    Cumulative,
    Instantaneous,
    Total,
    CoSafe,
    LongRunProbability,
    LongRunReward
  };

  Kind kind;
  Span operator_token;                         ///< The first token, such as `P` or `Rmax`.
  std::optional<Expression> reward_structure;  ///< The name or number of the reward structure.
  bool is_time = false;                        ///< The operator is `T`, whose reward is the time itself.
  Expression operand;                          ///< The path formula, the goal or the time.
  std::optional<Expression> condition;         ///< The `b` of `P=? [ a || b ]`.
  logic::Quantifier quantifier = logic::Quantifier::Quantitative;
  Span relation;  ///< For a threshold such as `P>=0.9`, the comparison with `bound`.
  std::optional<Expression> bound;
  Optimum optimum = Optimum::None;  ///< Only what is written. A threshold may imply one.
  std::optional<Filter> filter;     ///< A filter in braces. It has no operand yet.
  Span span;
};

}  // namespace assay::prism::ast
