#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/logic/query.h"
#include "kernel/support/diagnostic.h"

namespace assay::frontends {

/// A model with probes at its decisions and transitions, and tables that describe its source-level structure.
/// Lint, diagrams, test generation and coverage work on it. The probes do not change the model's runs.
/// Entries refer to each other by their indices in the tables.
///
/// A probe marks a place in the code, called its site, so that an analysis can ask whether a condition can
/// hold there. Most of the structure is that of the .req language. There a component has ports, modules of
/// code, and modes, which are the nested states of a state machine. A tick is one step of the model.
struct InstrumentedModel {
  /// A named data item: a variable, an input, a port or a constant.
  struct Datum {
    enum class Kind : std::uint8_t { Variable, Input, InPort, OutPort, Constant };

    Kind kind;
    std::string name;
    Span span;
    std::size_t instance = 0;
    ir::Array variables{};
    std::optional<ir::VarId> present;  ///< For a port, the flag that `present(port)` reads.
    bool has_initial_value = true;
    bool is_referenced = false;  ///< Its declaration and the in and out lists of modules do not count.
  };

  /// A read, a write or a call. Lists of accesses are in source order. `ReadPast` is a read inside `last`.
  struct Access {
    enum class Kind : std::uint8_t { Read, ReadPast, Write, Call };

    Kind kind;
    std::size_t target;  ///< An index into `modules` for a call, and otherwise into `data`.
    Span span;
    bool is_disabled_by_constant = false;  ///< It is in a branch that a constant condition never takes.
  };

  /// An instance of a component. Instance 0 is the top level, or the component that was isolated.
  struct Instance {
    std::string name, component;
    Span span;
    std::optional<std::size_t> parent;
    std::optional<ir::VarId> mode;  ///< Holds the number of the active leaf mode.
    ir::ProcedureId tick{};         ///< Runs one tick of this instance, but not of its inner instances.
  };

  /// A link that passes values from one port to another.
  struct Connection {
    std::size_t from, to;
  };

  /// Outer modes precede their inner modes in `modes`. Leaf modes are numbered depth first in each instance.
  struct Mode {
    std::string name;
    Span span;
    std::size_t instance = 0;
    std::optional<std::size_t> parent;
    bool is_initial = false;  ///< It is the initial mode among its siblings.
    std::uint32_t first_leaf = 0, last_leaf = 0;
    std::vector<Access> entry_accesses, accesses;

    bool contains_leaf(std::uint32_t leaf) const { return first_leaf <= leaf && leaf <= last_leaf; }
  };

  struct Transition {
    std::size_t source = 0, target = 0;
    std::uint32_t target_leaf = 0;  ///< The leaf mode that is active after it has fired.
    Span span;
    std::optional<Span> condition;
    double priority = ir::infinity;
    bool is_weighted = false;
    bool has_bool_constant = false;  ///< See `Decision::has_bool_constant`.
    bool may_roll_back = false;      ///< The guard of a mode that it enters may be false, which undoes it.
    ir::ProbeCondition enabled{};    ///< Its condition, at the point where the transition is considered.
    ir::ProbeCondition fired{};
  };

  /// A PRISM command or a JANI edge.
  struct WrittenCommand {
    Span span;
    /// The IR commands that contain it. A synchronisation that is multiplied out gives several, or none.
    std::vector<ir::MoveId> copies;
    /// For an edge that has both a rate and probabilities, the condition that these do not add up to 1.
    std::optional<ir::ExprId> has_wrong_sum;
  };

  struct Module {
    std::string name;
    Span span;
    std::size_t instance = 0;
    std::optional<ir::ProcedureId> procedure;  ///< The code for its first call. Empty after an error.
    std::vector<Access> declared_accesses, accesses;
    /// The commands of a PRISM module or the edges of a JANI automaton, grouped by action.
    std::vector<std::vector<WrittenCommand>> commands;
  };

  /// The module, mode or entry block that contains a piece of code.
  struct Owner {
    enum class Kind : std::uint8_t { Module, Mode, Entry };

    Kind kind;
    std::size_t index;

    auto operator<=>(const Owner&) const = default;
  };

  /// The Boolean structure of a decision over its conditions. Evaluation is left to right and short-circuits.
  struct ConditionTree {
    enum class Kind : std::uint8_t { Condition, Not, And, Or };

    Kind kind;
    std::size_t condition = 0;
    std::vector<ConditionTree> operands;
  };

  /// One copy of a decision in the IR. A decision in an unrolled loop has several copies, and so has a guard.
  struct Evaluation {
    ir::SiteId site;
    std::vector<ir::ExprId> conditions;
    ir::ExprId outcome;
    ir::VarId outcome_variable;  ///< Holds the outcome. The code after the probe branches on this variable.
  };

  /// A Boolean expression in the source, and its atomic conditions, as in MC/DC.
  struct Decision {
    enum class Kind : std::uint8_t { Branch, Precondition, Choice, Value, Transition, Guard };

    Kind kind;
    Span span;
    Owner owner;
    std::vector<std::string> conditions;  ///< The source text of each condition.
    ConditionTree condition_tree;
    std::vector<Evaluation> evaluations;
    bool has_else = false;
    bool has_bool_constant =
        false;  ///< A condition is a bool constant, so the outcome may depend on the option `const`.
  };

  /// The numerical integration of one instance, and two abstractions that an analysis can put in its place.
  struct Flow {
    ir::ProcedureId integration;  ///< Integrates over one tick, but does not assign the results to variables.
    ir::Block frozen;             ///< An abstraction in which no variable changes.
    ir::Block havoc;              ///< An abstraction in which a variable with a slope may take any value.
    std::vector<ir::VarId> variables;
  };

  /// A property that the user has chosen.
  struct Query {
    logic::Query query;
    Span span;
    std::string label;
  };

  /// A message or a condition in a sequence chart.
  struct Event {
    std::string from, to;  ///< The lifelines of a message. Empty for a condition.
    std::string text, timing;
    Span span;
    logic::Window window;        ///< When it may begin, in ticks after the end of the previous event.
    std::uint32_t duration = 0;  ///< How long it must hold, in ticks.
    ir::ExprId holds{};          ///< True in the state that ends a tick in which the event happens.
    ir::ExprId is_matched{};     ///< True when the run has just matched the chart up to this event.
    std::vector<std::pair<ir::VarId, ir::Value>> stimulus;  ///< The inputs that the environment sets for it.
  };

  /// A sequence chart: events that are expected in this order.
  struct Scenario {
    std::string name;
    Span span;
    std::vector<Event> events;
    std::size_t premise_count = 0;  ///< The number of events before `then`.
    logic::HistoryUpdates history;
  };

  ir::Model model;
  std::vector<Datum> data;
  std::vector<Instance> instances;
  std::vector<Connection> connections;
  std::vector<Mode> modes;
  std::vector<Transition> transitions;
  std::vector<Module> modules;
  std::vector<Decision> decisions;
  std::vector<Flow> flows;
  std::vector<Scenario> scenarios;
  std::vector<Query> queries;
  std::vector<ir::ExprId> invariants;  ///< Relations between hidden variables that hold in every state.
  std::vector<Span> files;
  std::vector<Span> unused_components;  ///< The names of the components that have no instance.
  std::vector<Diagnostic> errors;       ///< The code that has these errors is left out of `model`.
  std::uint32_t site_count = 0;

  ir::SiteId add_site() { return static_cast<ir::SiteId>(site_count++); }
  const std::string& name_of(const Owner& owner) const {
    return owner.kind == Owner::Kind::Module ? modules[owner.index].name : modes[owner.index].name;
  }
  std::size_t instance_of(const Owner& owner) const {
    return owner.kind == Owner::Kind::Module ? modules[owner.index].instance : modes[owner.index].instance;
  }
  /// Returns a name such as "Idle -> Cruise".
  std::string name_of(const Transition& transition) const {
    return modes[transition.source].name + " -> " + modes[transition.target].name;
  }
};

}  // namespace assay::frontends
