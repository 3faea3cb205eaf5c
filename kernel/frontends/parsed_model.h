#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/logic/query.h"
#include "kernel/support/diagnostic.h"

/// The interface that the frontend of every language implements. A frontend parses an `Input` once into a
/// `ParsedModel`, which can then be lowered to the IR for each value of the constants in a sweep.
///
/// To lower is to translate to the IR. A sweep checks the model for several values of its constants. Each
/// swept constant is an axis, and a point has one value on each axis. The chosen properties are those that
/// the user has asked for.
namespace assay::frontends {

struct InstrumentedModel;

/// What the model will be used for. This decides which properties are accepted and how errors are handled.
enum class Purpose : std::uint8_t {
  Simulation,
  Verification,  ///< Path quantifiers are accepted, and draws range over their whole support.
  Argument,      ///< Like Verification, but only `Input::extra_properties` are chosen.
  Review,        ///< Like Verification, but errors are collected in the InstrumentedModel where possible.
};

/// How a check may answer its queries: by simulation, by the numerical engine (also called the solver), or by
/// whichever it finds better. Files store the numeric values.
enum class Approach : std::uint8_t { Sample, Automatic, Solve };

/// Everything that the user gives to say what to check, as text.
struct Input {
  Source model;
  std::optional<Source> property_file;
  std::vector<std::string>
      properties;  ///< The values of the option `property`. Each is parsed like a property file.
  std::vector<std::string>
      property_names;                  ///< If this and `properties` are empty, all properties are chosen.
  std::vector<std::string> constants;  ///< The values of the option `const`, such as "N=20,K=1:4".
  std::vector<Source> imports;         ///< The other files that the model is made of.
  Purpose purpose = Purpose::Simulation;
  /// Properties from another source, such as an argument file. Each is one formula or the name of one
  /// property. They come after the other chosen properties.
  std::vector<Span> extra_properties;
  std::optional<std::string> importance;  ///< An expression that is higher in states nearer to a rare event.
  /// A simulated run will follow recorded states. So the recording chooses the initial state and the
  /// nondeterministic moves, and the model must be able to list the successors of a state.
  bool follows_recording = false;
  Approach approach = Approach::Sample;
  /// Each nondeterministic choice of a Markov model is made uniformly at random, so it has no optima.
  bool has_uniform_scheduler = false;

  /// Removes the file names, so that two inputs can be compared by their contents alone.
  void clear_file_names();
};

/// What is known about a property before it is lowered.
///
/// A compound property is an expression or a filter over queries, such as `P=? [ F a ] / P=? [ F b ]`. Those
/// queries are its terms, and they follow it directly in the list of properties.
struct Property {
  std::string name;  ///< Empty if the property has no name.
  std::string text;
  Span span;
  bool is_reward = false;
  logic::Quantifier quantifier = logic::Quantifier::Quantitative;
  bool should_hold = false;  ///< It is a requirement, so a run that violates it is reported to the user.
  bool mentions_fault = false;
  std::string formula;  ///< For a requirement sentence, its translation to temporal logic. Otherwise empty.
  std::string trigger;  ///< What must happen in a run for it not to hold vacuously. Empty if nothing must.
  Optimum optimum = Optimum::None;
  bool is_long_run = false;
  bool is_compound = false;    ///< Its value is computed from its terms, and it needs no runs of its own.
  std::size_t term_count = 0;  ///< For a compound property, the number of its terms.
  bool is_term = false;
  /// Set if the result combines all initial states, so that it is reported once. Only a property that is a
  /// compound or needs the solver has a filter.
  logic::FilterOperator filter = logic::FilterOperator::None;
  bool needs_solver = false;  ///< Sampling cannot answer its query. See logic::Query.
  bool is_boolean = false;    ///< It needs the solver, and is true or false.

  const std::string& label() const { return name.empty() ? text : name; }
};

/// One dimension of a parameter sweep: a constant that the user sets to one value or to several.
struct SweepAxis {
  std::string name;
  ir::Type type;
  std::vector<ir::Value> values;
  bool affects_model;  ///< If false, only properties depend on the constant, so its values can share runs.
  std::vector<std::string> enumerators;
  /// If the values are the indices of initial states, this describes each state. Such an axis comes last.
  std::vector<std::string> initial_states;
};

/// A property, given by its index, at one point of the sweep. `constants` has a value for each axis.
struct QueryRequest {
  std::size_t property;
  std::vector<ir::Value> constants;
};

inline constexpr std::size_t max_queries = 200'000;

/// A model and its queries in the IR, for one value of each constant that affects the model.
struct LoweredModel {
  ir::Model model;
  std::vector<std::variant<logic::Query, InputError>> queries;  ///< One for each QueryRequest.
  std::optional<ir::ExprId> importance;
  /// All initial states, if there are several and a request is for a property that needs the solver. The
  /// variables' initial values give the one that belongs to this point of the sweep.
  std::vector<ir::State> initial_states;
};

/// A compound property, as an expression over an initial state and the values of the property's terms.
struct CompoundExpression {
  ir::Model model;
  std::vector<ir::VarId> terms;  ///< A Boolean for each term that has a threshold, and a real for the others.
  ir::ExprId value{};

  ir::ExprId add_term(bool is_threshold);
  /// Throws InputError if the expression has the wrong type for the filter.
  void set_value(ir::ExprId id, logic::FilterOperator filter, const Span& span);
};

/// A model and its chosen properties, parsed once and then lowered for any values of the constants. Parsing
/// and lowering both throw InputError.
class ParsedModel {
 public:
  virtual ~ParsedModel() = default;

  virtual const std::vector<Property>& properties() const = 0;
  virtual const std::vector<SweepAxis>& axes() const = 0;

  /// Each request must have the same values as `constants` on the axes that affect the model. No request may
  /// be for a compound property.
  virtual LoweredModel lower(const std::vector<ir::Value>& constants,
                             const std::vector<QueryRequest>& requests) const = 0;
  /// The request must be for a compound property.
  virtual CompoundExpression lower_compound(const QueryRequest& request) const;
  /// Returns the duration of a step. Empty if the language has none, or if it is invalid for these constants.
  virtual std::optional<ir::Period> tick(const std::vector<ir::Value>&) const { return std::nullopt; }
  /// Lowers the model with probes, and with the chosen properties as its queries. If `component` names a
  /// component or an instance, only that is lowered, and its in ports become nondeterministic inputs. Errors
  /// are thrown, unless the model was loaded for `Purpose::Review`.
  virtual InstrumentedModel instrument(const std::vector<ir::Value>& constants,
                                       const std::string& component) const;
};

/// Returns the index of `asked` in `names`. Throws InputError, with a hint, if it is not there.
std::size_t find_property(const std::string& asked, const std::vector<std::string>& names);

/// Returns the text of an extra property without surrounding spaces and quotes, to be looked up as a name.
std::string_view as_property_name(const Span& extra_property);
[[noreturn]] void reject_extra_property(const Span& extra_property);

}  // namespace assay::frontends
