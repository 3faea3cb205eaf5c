#pragma once

#include <map>
#include <set>

#include "kernel/front/anatomy.h"

/// Identifiers, struct fields, types and literals for the generated C.
namespace assay::codegen {

using front::Anatomy;

/// Makes C identifiers that differ from each other and from C's reserved names.
class Identifiers {
 public:
  std::string make(std::string_view wanted);

 private:
  std::set<std::string> taken_;
};

/// Maps the model's variables to the fields of the generated structs.
class Layout {
 public:
  struct Field {
    std::string name;
    ir::Array variables;
    bool is_array;
  };

  /// A scratch variable gets a field only if it is in use, or is a part of an indexed array.
  Layout(const ir::Model& model, const std::vector<ir::Array>& indexed, const std::set<ir::VarId>& in_use);

  const std::vector<Field>& fields() const { return fields_; }
  const Field& field_of(ir::VarId id) const { return fields_[places_.at(id)]; }
  /// Returns a text such as "speed" or "samples[2]".
  std::string member(ir::VarId id) const;

 private:
  std::vector<Field> fields_;
  std::map<ir::VarId, std::size_t> places_;
};

std::string_view type_in_c(ir::Type type);
std::string literal(ir::Type type, ir::Value value);
/// The result includes the quotation marks.
std::string string_literal(std::string_view text);

}  // namespace assay::codegen
