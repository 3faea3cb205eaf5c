#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernel/logic/query.h"
#include "kernel/support/syntax/expression.h"

/// The syntax tree of the .req language. A name is stored as its span in the source.
/// docs/reference/requirements.md defines the language. Its main terms are:
///
/// - A *tick* is one step of the model, which has a fixed duration.
/// - A *component* is a reusable part of a model, and an *instance* is one copy of it. Instances exchange
///   messages through *ports*.
/// - A *mode* is a state of a component's hierarchical state machine. Its *guard* must hold while it is
///   active, and its *tasks* run periodically.
/// - A *flow* is a set of differential equations in a mode.
/// - A *module* is a procedure, and a *label* is a named expression.
/// - A *fault* is a run-time error, which ends the run.
namespace assay::req::ast {

using syntax::Expression;

struct Type {
  Span name;
  std::vector<Expression> dimensions;
};

struct Constant {
  Span name;
  Type type;
  std::optional<Expression> value;
};

struct Enum {
  Span name;
  std::vector<Span> enumerators;
};

/// A clause such as `every 20 ms offset 5 ms`.
struct Schedule {
  std::optional<Expression> period;  ///< Empty for `every tick`.
  std::optional<Expression> offset;
};

struct Variable {
  enum class Kind : std::uint8_t { Var, Input, InPort, OutPort };

  Kind kind;
  Span name;
  Type type;
  std::vector<Expression> range;     ///< {low, high}, or empty.
  std::optional<Expression> value;   ///< The initial value, or the distribution of an input.
  bool is_nondeterministic = false;  ///< True for `= any`, and for an input that has no distribution.
  Schedule schedule;                 ///< When an input is drawn.
};

struct Parameter {
  Span name;
  Type type;
};

struct Function {
  Span name;
  std::vector<Parameter> parameters;
  Type result;
  Expression body;
};

/// A label, or the value that an instance gives to a constant of its component.
struct Definition {
  Span name;
  Expression body;
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    Assign,    ///< `name` is the operator, and `expressions` is {target, value}.
    Equation,  ///< `expressions` is {target, derivative}.
    Let,
    Group,
    If,   ///< There is a block for each condition, and one more for a final `else`.
    For,  ///< `name` is the index, and `expressions` is {first, last}.
    Call,
    Send,
    Assert,
  };

  Kind kind;
  Span span;
  Span name;
  std::vector<Expression> expressions;
  std::vector<Block> blocks;
};

struct Module {
  Span name;
  std::vector<Span> inputs, outputs;
  std::optional<Expression> precondition;
  Block body;
};

struct Task {
  Schedule schedule;
  Block body;
};

struct Flow {
  Span span;
  std::optional<Expression> substeps;
  Block equations;
};

struct Transition {
  Span span;
  std::optional<Expression> priority, weight;
  Span target;
  std::optional<Expression> condition;
  Block action;
};

struct Mode {
  Span name;
  bool is_initial = false;
  std::vector<Expression> guards;
  std::vector<Block> entries, exits;
  std::vector<Task> tasks;
  std::vector<Flow> flows;
  std::vector<Transition> transitions;
  std::vector<Mode> modes;
};

struct Instance {
  Span name, component;
  std::vector<Definition> arguments;
};

struct Connection {
  Span from, to;
};

/// A component. The top level of a model is also a component, which has no name.
struct Component {
  Span name;
  std::vector<Constant> constants;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<Definition> labels;
  std::vector<Module> modules;
  std::vector<Mode> modes;
  std::vector<Instance> instances;
  std::vector<Connection> connections;
};

/// A requirement in structured English: a scope and a specification pattern.
struct Sentence {
  enum class Scope : std::uint8_t { Everywhere, InMode, After, Before, Between };
  enum class Pattern : std::uint8_t {
    Always,
    Never,
    Eventually,
    Settles,
    Response,
    Precedence,
    Holds,
    Sequence
  };

  Scope scope = Scope::Everywhere;
  std::vector<Expression>
      scope_bounds;  ///< The name of a mode, or the conditions or times that delimit the scope.
  Pattern pattern = Pattern::Always;
  std::vector<Expression> operands;  ///< The pattern's conditions in source order, or the names of modes.
  std::optional<Expression> within, duration;
};

/// A number that is computed from one run, as in `R=? [ mean x ]`. `bound` limits the time that it covers.
struct Measure {
  logic::RunMeasure::Kind kind;
  std::optional<Expression> bound;
  Expression operand;
};

/// `E [ ... ]`, which can be verified but not simulated.
struct ExistentialQuery {
  Span operator_token;
  Expression formula;
};

/// A line of a sequence chart: a message, or a condition.
struct Event {
  Span span;                        ///< Does not include `timing`.
  Span from, to, port;              ///< Set only for a message.
  std::optional<Expression> value;  ///< The value of the message, or the condition.
  std::optional<Expression> duration, after, within;
  Span timing;

  bool is_message() const { return port.source != nullptr; }
};

/// A message sequence chart: events that must happen in order. See docs/reference/scenarios.md.
struct Scenario {
  std::vector<Event> events;
  std::size_t premise_count = 0;  ///< The number of events before `then`. If 0, the chart only has to occur.
};

struct Property {
  std::optional<Span> name;
  Span span;
  std::variant<Expression, Sentence, Measure, ExistentialQuery, Scenario> body;
  logic::Quantifier quantifier = logic::Quantifier::ForAll;
  Optimum optimum = Optimum::None;
  bool is_long_run = false;  ///< True for `S=? [ ... ]`. The body is then a condition.
  Span relation;             ///< For a threshold such as `P>=0.9`, the comparison with `bound`.
  std::optional<Expression> bound;
};

/// The declarations from all files of a model and from its property files.
struct Specification {
  std::vector<Expression> ticks;
  std::vector<Enum> enums;
  std::vector<Component> components;
  Component top;
};

}  // namespace assay::req::ast
