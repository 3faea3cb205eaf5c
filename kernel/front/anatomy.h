#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/base/diagnostic.h"
#include "kernel/ir/model.h"
#include "kernel/logic/query.h"

namespace assay::front {

/// A model with probes in it, and the names of its parts: what lint, diagrams, tests and coverage work on. It
/// has the runs of the plain model. Parts refer to each other by their places in these lists.
struct Anatomy {
  /// A name that stands for values.
  struct Datum {
    enum class Kind : std::uint8_t { Variable, Input, InPort, OutPort, Constant };

    Kind kind;
    std::string name;
    Span span;
    std::size_t instance = 0;
    ir::Array variables{};
    std::optional<ir::VarId> present;  ///< Of a port.
    bool has_initial_value = true;
    bool is_mentioned = false;  ///< Anywhere but in its declaration and in the lists of modules.
  };

  /// What some code does, in the order written.
  struct Access {
    enum class Kind : std::uint8_t { Read, Recall, Write, Call };

    Kind kind;
    std::size_t subject;  ///< A datum, or the module that is called.
    Span span;
    bool is_switched_off = false;  ///< By a constant.
  };

  /// The first is the top level, or the component that was asked for.
  struct Instance {
    std::string name, component;
    Span span;
    std::optional<std::size_t> parent;
    std::optional<ir::VarId> mode;  ///< It numbers the innermost one that is active.
    ir::ProcedureId tick{};         ///< Without the instances inside it.
  };

  struct Connection {
    std::size_t from, to;
  };

  /// Outer ones come first.
  struct Mode {
    std::string name;
    Span span;
    std::size_t instance = 0;
    std::optional<std::size_t> parent;
    bool is_initial = false;  ///< Among its siblings.
    std::uint32_t first_leaf = 0, last_leaf = 0;
    std::vector<Access> on_entry, accesses;

    bool is_leaf_of(std::uint32_t leaf) const { return first_leaf <= leaf && leaf <= last_leaf; }
  };

  struct Transition {
    std::size_t source = 0, target = 0;
    std::uint32_t leaf = 0;  ///< In which it ends.
    Span span;
    std::optional<Span> condition;
    double priority = ir::infinity;
    bool is_weighted = false;
    bool has_switch = false;  ///< As a decision may.
    bool is_guarded = false;  ///< It may be rolled back.
    ir::Sight enabled{};      ///< As its turn comes.
    ir::Sight fired{};
  };

  struct Module {
    std::string name;
    Span span;
    std::size_t instance = 0;
    std::optional<ir::ProcedureId> procedure;  ///< Of its first call, unless it is in error.
    std::vector<Access> listed, accesses;
    std::vector<std::vector<ir::MoveId>> commands;  ///< Of a model with moves: those of each action.
  };

  /// Whose code something is in.
  struct Owner {
    enum class Kind : std::uint8_t { Module, Mode, Entry };

    Kind kind;
    std::size_t place;

    auto operator<=>(const Owner&) const = default;
  };

  /// How conditions make an outcome. Operands are evaluated from the left, and only as far as needed.
  struct Junction {
    enum class Kind : std::uint8_t { Condition, Not, And, Or };

    Kind kind;
    std::size_t condition = 0;
    std::vector<Junction> operands;
  };

  /// One copy of a decision: a loop has several, and so has a guard.
  struct Evaluation {
    ir::SiteId site;
    std::vector<ir::ExprId> conditions;
    ir::ExprId outcome;
    ir::VarId verdict;  ///< The code after the probe goes by this.
  };

  struct Decision {
    enum class Kind : std::uint8_t { Branch, Precondition, Choice, Value, Transition, Guard };

    Kind kind;
    Span span;
    Owner owner;
    std::vector<std::string> conditions;  ///< As written.
    Junction junction;
    std::vector<Evaluation> evaluations;
    bool has_else = false;
    bool has_switch = false;  ///< A condition of it is a bool constant, so another setting may differ.
  };

  /// The numerical integration of one instance.
  struct Flow {
    ir::ProcedureId integration;  ///< Over one tick, up to where its results are assigned to the variables.
    ir::Block still;              ///< Stands in for it, and moves nothing.
    ir::Block free;               ///< Stands in for it, and may move what flows to any value.
    std::vector<ir::VarId> variables;
  };

  /// A property that the user has chosen.
  struct Query {
    logic::Query query;
    Span span;
    std::string label;
  };

  /// Of a sequence chart, in order.
  struct Event {
    std::string from, to;  ///< Lifelines, if it is a message.
    std::string text, timing;
    Span span;
    logic::Window window;     ///< In ticks after the event before it is over.
    std::uint32_t lasts = 0;  ///< In ticks.
    ir::ExprId holds{};       ///< In the state that ends a tick.
    ir::ExprId is_matched{};  ///< The chart up to here has just been gone through.
    std::vector<std::pair<ir::VarId, ir::Value>> stimulus;  ///< The inputs that the environment sets for it.
  };

  struct Scenario {
    std::string name;
    Span span;
    std::vector<Event> events;
    std::size_t premises = 0;  ///< The events before `then`.
    logic::History history;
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
  std::vector<ir::ExprId> facts;  ///< How hidden variables hang together, in every state.
  std::vector<Span> files;
  std::vector<Span> spare_components;  ///< They have no instance.
  std::vector<Diagnostic> errors;      ///< What is in error is left out of the model.
  std::uint32_t site_count = 0;

  ir::SiteId add_site() { return static_cast<ir::SiteId>(site_count++); }
  const std::string& name_of(const Owner& owner) const {
    return owner.kind == Owner::Kind::Module ? modules[owner.place].name : modes[owner.place].name;
  }
  std::size_t instance_of(const Owner& owner) const {
    return owner.kind == Owner::Kind::Module ? modules[owner.place].instance : modes[owner.place].instance;
  }
  /// "Idle -> Cruise"
  std::string name_of(const Transition& transition) const {
    return modes[transition.source].name + " -> " + modes[transition.target].name;
  }
};

}  // namespace assay::front
