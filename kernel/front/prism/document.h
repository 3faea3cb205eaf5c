#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernel/base/diagnostic.h"
#include "kernel/ir/model.h"
#include "kernel/logic/query.h"

namespace assay::prism {

/// Everything that a user says about what to check, as text.
struct Input {
  Source model;
  std::optional<Source> property_file;
  std::vector<std::string> properties;  ///< Typed on the command line; each is read as a file is.
  std::vector<std::string> names;       ///< With no names and none typed, the whole file is chosen.
  std::vector<std::string> constants;   ///< Each like "N=20,K=1:4".
};

struct Property {
  std::string name;  ///< Empty if it has none.
  std::string text;
  Span span;
  bool is_reward;

  const std::string& label() const { return name.empty() ? text : name; }
};

/// A constant that the user sets, to one value or to several in turn.
struct Axis {
  std::string name;
  ir::Type type;
  std::vector<ir::Value> values;
  bool is_in_model;  ///< If not, only properties depend on it, and its values can share runs.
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
};

/// A DTMC or CTMC in the PRISM language, with the chosen properties: parsed once, and lowered for any
/// values of its constants. Both throw InputError.
class Document {
 public:
  explicit Document(const Input& input);
  ~Document();

  const std::vector<Property>& properties() const { return properties_; }
  const std::vector<Axis>& axes() const { return axes_; }

  /// The questions must agree with `constants` on the axes that are in the model.
  Reading lower(const std::vector<ir::Value>& constants, const std::vector<Question>& questions) const;

 private:
  struct Syntax;
  std::unique_ptr<Syntax> syntax_;
  std::vector<Property> properties_;
  std::vector<Axis> axes_;
};

}  // namespace assay::prism
