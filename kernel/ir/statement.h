#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernel/ir/expression.h"
#include "kernel/support/source.h"

/// The imperative statements of the IR, from which scripts and monitors are built.
namespace assay::ir {

enum class ProcedureId : std::uint32_t {};
constexpr std::size_t index(ProcedureId id) { return static_cast<std::size_t>(id); }

struct Statement;
using Block = std::vector<Statement>;

struct Assignment {
  VarId variable;
  ExprId value;
  Span span;
};

struct ElementAssignment {
  Element target;
  ExprId value;
  Span span;
};

struct If {
  ExprId condition;
  Block then, otherwise;
  Span span;  ///< If it is empty, an error in the condition is reported at the enclosing construct.
};

/// The code that generates a loop must ensure that it terminates. The body must not draw.
struct While {
  ExprId condition;
  Block body;
};

/// An assertion. It fails unless the condition holds.
struct Check {
  ExprId condition;
  std::string message;  ///< The value of `offending_value` is appended to it.
  std::optional<ExprId> offending_value;
  Span span;
};

enum class DrawDistribution : std::uint8_t {
  Uniform,      ///< A real in (0, 1).
  Normal,       ///< A real with mean 0 and standard deviation 1.
  Exponential,  ///< A real with mean 1.
  UniformInt,   ///< An int in [0, parameter). The parameter must be positive.
  Bernoulli,    ///< A Boolean that is true with probability `parameter`.
};

/// Assigns a random value to a variable. It is allowed in procedures only, and not in monitors.
struct Draw {
  VarId variable;
  DrawDistribution distribution;
  std::optional<ExprId> parameter;  ///< It must have been checked earlier, so that it cannot fail here.
  /// The model gives no probabilities for this draw. Unless a scheduler resolves it, it is still sampled.
  bool is_nondeterministic = false;
};

/// The result of each draw in one step, in execution order.
using DrawValues = std::vector<Value>;

/// A call is allowed in procedures only, and must not be recursive.
struct Call {
  ProcedureId procedure;
  /// If this is given, a failure ends only the call and sets this Boolean. Otherwise the Boolean keeps its
  /// value. The procedure must write only Scratch variables, which are unspecified after a failure.
  std::optional<VarId> on_failure;
};

/// Gives the monitor's verdict on this run. The monitor executes nothing after it.
struct Decide {
  ExprId satisfied;
};

enum class SiteId : std::uint32_t {};
constexpr std::size_t index(SiteId id) { return static_cast<std::size_t>(id); }

/// An instrumentation point. It changes nothing, but tells an observer that the run has reached it. Compiled
/// code does not support probes.
struct Probe {
  SiteId site;
  std::vector<ExprId> watched;  ///< A ProbeCondition may read only the variables that these read.
};

/// The event that a run reaches a probe and that the condition holds there.
struct ProbeCondition {
  SiteId site;
  ExprId condition;
};

struct Statement {
  std::variant<Assignment, ElementAssignment, If, While, Check, Draw, Call, Decide, Probe> node;
};

Block operator+(Block first, const Block& second);

/// Visits the statements of the block and of its nested blocks. It does not follow calls.
void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit);

/// Returns the expressions of the statement itself, and not those of its nested blocks.
std::vector<ExprId> expressions_of(const Statement& statement);

}  // namespace assay::ir
