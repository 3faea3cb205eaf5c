#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernel/base/diagnostic.h"
#include "kernel/ir/model.h"
#include "kernel/logic/query.h"

/// What the reader of every language offers.
namespace assay::front {

struct Anatomy;

enum class Purpose : std::uint8_t {
  Simulation,
  Verification,  ///< Path quantifiers and thresholds are read, and a draw has all of its support.
  Argument,      ///< The same, and only the clauses are chosen.
  Review,        ///< As for verification, but errors are kept for the anatomy as long as one can go on.
};

/// Everything that a user says about what to check, as text.
struct Input {
  Source model;
  std::optional<Source> property_file;
  std::vector<std::string> properties;  ///< Typed on the command line; each is read as a file is.
  std::vector<std::string> names;       ///< With no names and none typed, all properties are chosen.
  std::vector<std::string> constants;   ///< Each like "N=20,K=1:4".
  std::vector<Source> imports;          ///< The other files that the model is made of.
  Purpose purpose = Purpose::Simulation;
  std::vector<Span> clauses;  ///< Each is one property, or the name of one. They follow the chosen ones.
  std::optional<std::string> importance;  ///< A number that is higher in states nearer to a rare event.

  /// What the files are called is no part of what is asked.
  void forget_file_names();
};

/// Makes one value of those in all initial states.
enum class Filter : std::uint8_t { None, Minimum, Maximum, Mean, Sum, First, All, Any, Count };

struct Property {
  std::string name;  ///< Empty if it has none.
  std::string text;
  Span span;
  bool is_reward = false;
  logic::Quantifier quantifier = logic::Quantifier::Chance;
  bool should_hold = false;  ///< A run that violates it is worth a look.
  bool speaks_of_fault = false;
  std::string formula;  ///< What a sentence means. Empty for anything else.
  std::string trigger;  ///< What must happen for it to be put to the test, in words. Empty if nothing must.
  Optimum optimum = Optimum::None;
  bool is_long_run = false;
  bool is_compound = false;  ///< It is computed from its terms, and has no runs of its own.
  std::size_t terms = 0;     ///< So many properties that follow it.
  bool is_term = false;
  Filter filter = Filter::None;  ///< Of a compound.

  const std::string& label() const { return name.empty() ? text : name; }
};

/// A constant that the user sets, to one value or to several in turn.
struct Axis {
  std::string name;
  ir::Type type;
  std::vector<ir::Value> values;
  bool is_in_model;  ///< If not, only properties depend on it, and its values can share runs.
  std::vector<std::string> enumerators;
  std::vector<std::string>
      starts;  ///< If its values number the initial states: these, in words. It is then the last.
};

/// A property, with a value for each axis.
struct Question {
  std::size_t property;
  std::vector<ir::Value> constants;
};

inline constexpr std::size_t max_questions = 200'000;

struct Reading {
  ir::Model model;
  std::vector<std::variant<logic::Query, InputError>> queries;  ///< By question.
  std::optional<ir::ExprId> importance;
};

/// A compound, as an expression over an initial state and the values of its terms.
struct Combination {
  ir::Model model;
  std::vector<ir::VarId> terms;  ///< Booleans for thresholds, and else reals.
  ir::ExprId value{};

  ir::ExprId add_term(bool is_threshold);
  /// Throws InputError if it is of the wrong type for the filter.
  void set_value(ir::ExprId id, Filter filter, const Span& span);
};

/// A model with the chosen properties: parsed once, and lowered for any values of its constants. Both
/// throw InputError.
class Document {
 public:
  virtual ~Document() = default;

  virtual const std::vector<Property>& properties() const = 0;
  virtual const std::vector<Axis>& axes() const = 0;

  /// The questions must agree with `constants` on the axes that are in the model, and not be compounds.
  virtual Reading lower(const std::vector<ir::Value>& constants,
                        const std::vector<Question>& questions) const = 0;
  /// For a compound.
  virtual Combination combine(const Question& question) const;
  /// How long a step lasts, if the language says so and these constants make sense of it.
  virtual std::optional<ir::Period> tick(const std::vector<ir::Value>&) const { return std::nullopt; }
  /// With the chosen properties as its queries. With the name of a component or of an instance, only of that,
  /// and its in ports are then free. Errors are thrown, unless the document was read for a review.
  virtual Anatomy dissect(const std::vector<ir::Value>& constants, const std::string& component) const;
};

/// Of the properties with these names, the place of the one that is asked for. Throws InputError.
std::size_t find_property(const std::string& asked, const std::vector<std::string>& names);

/// The clause without the spaces and quotes around it.
std::string_view as_name(const Span& clause);
[[noreturn]] void reject_clause(const Span& clause);

}  // namespace assay::front
