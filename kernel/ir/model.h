#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "kernel/base/source.h"
#include "kernel/ir/evaluate.h"
#include "kernel/ir/expression.h"

namespace assay::ir {

struct Variable {
  std::string name;
  Type type;
  Range range;  ///< Assigning an int outside it is an error.
  Value initial = 0;
};

struct Assignment {
  VarId variable;
  ExprId value;
  Span span;
};

struct Branch {
  ExprId weight;                   ///< A real: a probability in discrete time, else a rate.
  std::vector<Assignment> update;  ///< Simultaneous, and to distinct variables.
};

enum class MoveId : std::uint32_t {};
constexpr std::size_t index(MoveId id) { return static_cast<std::size_t>(id); }

/// Enabled when its guard holds.
struct Command {
  ExprId guard;
  std::vector<Branch> branches;
  Span span;
};

/// A choice. Enabled when any part is, and weighs their sum.
struct OneOf {
  std::vector<MoveId> parts;
};

/// A synchronisation. Enabled when every part is, and weighs their product. The parts read the
/// same old state and write different variables.
struct AllOf {
  std::vector<MoveId> parts;
};

/// What a model can do in one step is a tree of moves. Synchronisation stays a product in it, so the
/// tree is as large as the model's text, however many combinations it stands for.
using Move = std::variant<Command, OneOf, AllOf>;

/// An index into Model::actions.
using ActionId = std::uint32_t;
inline constexpr ActionId silent_action = 0;

enum class Time : std::uint8_t {
  Discrete,    ///< Every enabled combination of commands is equally likely; weights pick its branches.
  Continuous,  ///< All branches of all enabled combinations race.
};

/// How far from 1 the probabilities of a command may add up.
inline constexpr double sum_tolerance = 1e-12;
/// Under this total rate, a delay could overflow.
inline constexpr double min_total_rate = 1e-300;

struct Model {
  Time time = Time::Discrete;
  ExprPool expressions;
  std::vector<Variable> variables;
  std::vector<Move> moves;               ///< Parts come before the moves that they belong to.
  OneOf options;                         ///< The root of the tree.
  std::vector<ActionId> option_actions;  ///< The action of each part of `options`.
  std::vector<std::string> actions{""};

  const Variable& operator[](VarId id) const { return variables[index(id)]; }
  const Move& operator[](MoveId id) const { return moves[index(id)]; }

  VarId add(Variable variable);
  MoveId add(Move move);
  ExprId read(VarId id) { return expressions.read(id, (*this)[id].type, (*this)[id].range); }

  State initial_state() const;
  /// "x=1, ready=true", for as many variables as `state` has.
  std::string describe(StateView state) const;
};

/// The condition that no move is enabled.
ExprId deadlock_condition(Model& model);

}  // namespace assay::ir
