#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernel/base/source.h"
#include "kernel/ir/evaluate.h"
#include "kernel/ir/statement.h"

namespace assay::ir {

enum class Role : std::uint8_t {
  Declared,
  Input,      ///< Set by the environment in each step, so a recording can stand in for it.
  Hidden,     ///< State that the user did not declare: a timer, a past value.
  Scratch,    ///< Written before it is read, within one step.
  Parameter,  ///< Whoever starts a run may set it, and nothing else does.
  Transient,  ///< About one jump, and no part of what the state is. A jump resets it, unless it sets it.
};

struct Variable {
  std::string name;
  Type type;
  Range range;  ///< A value outside it is never assigned: trying to is an error, or in a script a fault.
  Value initial = 0;
  Role role = Role::Declared;
  bool is_single = false;   ///< A real that only ever holds floats.
  bool is_element = false;  ///< Of an Array.
  std::shared_ptr<const std::vector<std::string>>
      enumerators;  ///< The names of an int's values, if it has any.
  /// A real that counts ticks, of which there may be too many for an int. It only ever holds whole numbers.
  bool is_whole = false;

  bool is_declared() const { return role == Role::Declared || role == Role::Input; }
  /// "true", "3", "0.25" or "Idle".
  std::string spell(Value value) const;
};

struct Branch {
  ExprId weight;                   ///< A real: a probability in discrete time, else a rate.
  std::vector<Assignment> update;  ///< Simultaneous, and to distinct variables.
  std::vector<VarId> dice;         ///< To the update, each of these is a fresh uniform real in (0, 1).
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

struct Procedure {
  std::string name;
  Block body;
  Span span;
};

/// A length of time as a fraction of seconds, so that decimal ones are exact.
struct Period {
  double numerator = 1, denominator = 1;

  double seconds(double count = 1) const { return count * numerator / denominator; }
  /// How many of it last so long. What is whole but for rounding is whole.
  double count_in(double time) const;
};

/// The other way to say what a model does: by statements, in discrete time. One that fails is a fault.
/// That ends the run, in a last state with the values from just before the statement.
struct Script {
  ProcedureId start;  ///< From the variables' initial values to state 0.
  ProcedureId step;
  VarId fault;  ///< The engine sets it in that last state.
  Period tick;
  /// Error control may integrate some flow in more steps than the one of a tick, or than its `substeps`.
  bool refines_flows = false;
};

/// The top of the range of a script's clock. At the shortest tick, that is 38 million years. No engine that
/// executes ticks gets as far as 2^53, so the count is always exact.
inline constexpr Value max_clock_ticks = 0x1p80;

struct Model {
  Time time = Time::Discrete;
  ExprPool expressions;
  std::vector<Variable> variables;
  std::vector<Move> moves;               ///< Parts come before the moves that they belong to.
  OneOf options;                         ///< The root of the tree.
  std::vector<ActionId> option_actions;  ///< The action of each part of `options`.
  std::vector<std::string> actions{""};
  /// The first so many options are a scheduler's to choose among, and their weights are probabilities. In
  /// continuous time they take none, and come before all others. `schedule` resolves them.
  std::size_t free_options = 0;
  /// Values that many moves need. In turn, they are given to Transient variables as a state is to be left.
  std::vector<Assignment> derived;
  std::optional<ExprId> urgent;  ///< Where it holds, a state in continuous time is left at once.
  std::vector<Procedure> procedures;
  std::optional<Script> script;  ///< A model that has one has no moves.

  const Variable& operator[](VarId id) const { return variables[index(id)]; }
  const Move& operator[](MoveId id) const { return moves[index(id)]; }
  const Procedure& operator[](ProcedureId id) const { return procedures[index(id)]; }
  Procedure& operator[](ProcedureId id) { return procedures[index(id)]; }

  VarId add(Variable variable);
  MoveId add(Move move);
  ProcedureId add(Procedure procedure);
  /// Of copies of the variable.
  Array add_array(Variable element, std::uint32_t size);
  ExprId read(VarId id) { return expressions.read(id, (*this)[id].type, (*this)[id].range); }
  ExprId read(const Element& element);

  State initial_state() const;
  std::vector<VarId> variables_of(Role role) const;
  /// "x=1, ready=true", for the declared variables among as many as `state` has.
  std::string describe(StateView state) const;
};

ExprId enabling_condition(Model& model, MoveId move);
/// The condition that no move is enabled.
ExprId deadlock_condition(Model& model);

}  // namespace assay::ir
