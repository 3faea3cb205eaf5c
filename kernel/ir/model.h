#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "kernel/ir/evaluate.h"
#include "kernel/ir/statement.h"
#include "kernel/support/source.h"

/// The model in the intermediate representation (IR), to which every input language is lowered. A model has
/// declarations and one of two kinds of behaviour: guarded commands that are combined by choice and
/// synchronisation, as in PRISM and JANI, or a script of imperative statements.
namespace assay::ir {

/// What a variable is for, and who may write it.
enum class Role : std::uint8_t {
  Declared,
  Input,      ///< The environment sets it in each step, so recorded values can replace it.
  Hidden,     ///< State that the user did not declare, such as a timer or a past value.
  Scratch,    ///< A temporary. Each step writes it before reading it.
  Parameter,  ///< Only the caller that starts a run may set it.
  /// Describes one jump (a transition between states) and is not part of the state. A jump that does not set
  /// it resets it.
  Transient,
};

struct Variable {
  std::string name;
  Type type;
  Range range;  ///< Assigning a value outside it is an error, or in a script a fault.
  Value initial = 0;
  Role role = Role::Declared;
  bool is_single_precision = false;  ///< A real that only holds single-precision values.
  bool is_array_element = false;     ///< It belongs to an Array.
  std::shared_ptr<const std::vector<std::string>>
      enumerators;  ///< The names of the values, for an enumeration.
  /// A real that only holds integers. It is used for tick counts, which may be too large for an int.
  bool is_integral = false;

  bool is_declared() const { return role == Role::Declared || role == Role::Input; }
  /// Returns text such as "true", "3", "0.25" or "Idle".
  std::string format_value(Value value) const;
};

/// One outcome of a command, such as `0.5 : (x'=x+1)` in PRISM.
struct Branch {
  ExprId weight;                        ///< A probability in discrete time, or a rate in continuous time.
  std::vector<Assignment> update;       ///< Simultaneous assignments to distinct variables.
  std::vector<VarId> random_variables;  ///< The update reads each of these as a fresh uniform real in (0, 1).
};

enum class MoveId : std::uint32_t {};
constexpr std::size_t index(MoveId id) { return static_cast<std::size_t>(id); }

/// A guarded command. It is enabled when its guard holds.
struct Command {
  ExprId guard;
  std::vector<Branch> branches;
  Span span;
};

/// A choice makes one of several moves, which are called its *parts*. It is enabled when any part is enabled.
/// Its weight is the sum of the weights of its parts.
struct Choice {
  std::vector<MoveId> parts;
};

/// A synchronisation makes several moves together. It is enabled when all of these parts are enabled. Its
/// weight is the product of their weights. The parts all read the old state, and write different variables.
struct Synchronization {
  std::vector<MoveId> parts;
};

/// A node in the tree of what a model can do in one step. Synchronisations are not multiplied out, so the
/// size of the tree is proportional to the model's text, however many combinations of commands there are.
using Move = std::variant<Command, Choice, Synchronization>;

/// An index into GuardedCommands::actions.
using ActionId = std::uint32_t;
inline constexpr ActionId silent_action = 0;

enum class Time : std::uint8_t {
  Discrete,    ///< Each enabled combination of commands is equally likely, and weights pick its branches.
  Continuous,  ///< All branches of all enabled combinations race, with exponential delays.
};

/// The sum of a command's probabilities may differ from 1 by this much.
inline constexpr double sum_tolerance = 1e-12;
/// With a smaller exit rate, a sampled delay could overflow.
inline constexpr double min_total_rate = 1e-300;

/// The behaviour of a Markov chain, a Markov decision process or a Markov automaton.
///
/// A pass that depends on the meaning of a step binds all fields in one structured binding, and handles or
/// refuses each. A new field then stops the build in every such pass.
struct GuardedCommands {
  Time time = Time::Discrete;
  std::vector<Move> moves;               ///< The parts of a move come before the move itself.
  Choice choices;                        ///< The root of the tree of moves.
  std::vector<ActionId> choice_actions;  ///< The action of each part of `choices`.
  std::vector<std::string> actions{""};
  /// The number of leading parts of `choices` among which a scheduler chooses. Their weights are
  /// probabilities. In discrete time, a simulator without a scheduler makes them equally likely. In a Markov
  /// automaton they are immediate, and pre-empt every delay (see maximal_progress.h).
  std::size_t nondeterministic_choices = 0;
  /// Values that many moves share. They are assigned in order to Transient variables before each jump.
  std::vector<Assignment> derived_values;
  std::optional<ExprId> urgent;  ///< In continuous time, no time passes in a state where this holds.
  /// If this is not empty, a run may start in any of these states, which have no probabilities. They are
  /// sorted, and may be prefixes of a state. The variables' initial values are those of the first.
  std::vector<State> initial_states;

  const Move& operator[](MoveId id) const { return moves[index(id)]; }
  MoveId add(Move move);
};

struct Procedure {
  std::string name;
  Block body;
  Span span;
};

/// A duration in seconds. It is stored as a fraction, so that decimal durations such as 0.1 s are exact.
struct Period {
  double numerator = 1, denominator = 1;

  double seconds(double count = 1) const { return count * numerator / denominator; }
  /// Returns `time` divided by the period. A result within rounding error of an integer becomes that integer.
  double periods_in(double time) const;
};

/// The behaviour of a discrete-time model, given by imperative statements. A statement that fails causes a
/// fault. The run then ends in one last state, which has the values from just before that statement.
struct Script {
  ProcedureId start;  ///< Computes state 0 from the initial values of the variables.
  ProcedureId step;
  VarId fault;  ///< The engine sets this Boolean in the last state of a run that faults.
  Period tick;
  /// Whether error control may integrate a flow in more steps per tick than one, or than the `substeps` that
  /// the model gives.
  bool has_adaptive_integration = false;
  /// The periods of the tasks that do not run in every tick. They are only a hint, for speed.
  std::set<double> task_periods;
};

/// The upper bound of a script's tick counter. With the shortest tick, it is 38 million years. No engine that
/// executes ticks one by one reaches 2^53, so the count is always exact.
inline constexpr Value max_clock_ticks = 0x1p80;

struct Model {
  ExprPool expressions;
  std::vector<Variable> variables;
  std::vector<Procedure> procedures;
  /// A pass takes the kind that it handles as a parameter, or matches on both kinds without a catch-all.
  std::variant<GuardedCommands, Script> behaviour;

  /// These are for code that has made the behaviour, or is only ever given one kind. They throw InternalError
  /// for the other kind.
  GuardedCommands& commands();
  const GuardedCommands& commands() const;
  Script& script();
  const Script& script() const;

  Time time() const;
  /// Returns the duration of a step, if all steps have the same one.
  std::optional<Period> tick() const;
  /// Returns the variable that marks a fault. If there is none, a failure is an error in the model.
  std::optional<VarId> fault() const;
  /// Whether the simulators notice when a run cannot leave a state or a BSCC. A script ticks until it faults.
  bool can_halt() const;
  bool has_adaptive_integration() const;
  /// Returns the names of the actions, of which the first is silent.
  std::span<const std::string> actions() const;

  const Variable& operator[](VarId id) const { return variables[index(id)]; }
  const Procedure& operator[](ProcedureId id) const { return procedures[index(id)]; }
  Procedure& operator[](ProcedureId id) { return procedures[index(id)]; }

  VarId add(Variable variable);
  ProcedureId add(Procedure procedure);
  /// Adds `size` copies of `element`.
  Array add_array(Variable element, std::uint32_t size);
  ExprId read(VarId id) { return expressions.read(id, (*this)[id].type, (*this)[id].range); }
  ExprId read(const Element& element);

  State initial_state() const;
  std::vector<VarId> variables_of(Role role) const;
  /// Returns text such as "x=1, ready=true" for the declared variables. `state` may be a prefix of a state.
  std::string describe(StateView state) const;
};

ExprId enabling_condition(ExprPool& pool, const GuardedCommands& commands, MoveId move);
/// Returns the condition that no move is enabled.
ExprId deadlock_condition(ExprPool& pool, const GuardedCommands& commands);

/// A simulator calls this with GuardedCommands::initial_states. Throws InputError unless they are empty.
void require_one_initial_state(const std::vector<State>& initial_states);

}  // namespace assay::ir
