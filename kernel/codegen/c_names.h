#pragma once

#include <map>
#include <set>

#include "kernel/front/anatomy.h"

namespace assay::codegen {

using front::Anatomy;

/// Gives out identifiers that are unlike each other and unlike those of C.
class Identifiers {
 public:
  std::string make(std::string_view wanted);

 private:
  std::set<std::string> taken_;
};

/// Where in the structs the variables of a model are.
class Layout {
 public:
  struct Field {
    std::string name;
    ir::Array variables;
    bool is_array;
  };

  /// Scratch gets a place only if it is in use.
  Layout(const ir::Model& model, const std::vector<ir::Array>& indexed, const std::set<ir::VarId>& in_use);

  const std::vector<Field>& fields() const { return fields_; }
  const Field& field_of(ir::VarId id) const { return fields_[places_.at(id)]; }
  /// "speed" or "samples[2]"
  std::string member(ir::VarId id) const;

 private:
  std::vector<Field> fields_;
  std::map<ir::VarId, std::size_t> places_;
};

std::string_view type_in_c(ir::Type type);
std::string literal(ir::Type type, ir::Value value);
/// With its quotation marks.
std::string string_literal(std::string_view text);

}  // namespace assay::codegen
