#pragma once

#include <map>
#include <set>

#include "kernel/frontends/instrumented_model.h"

/// Identifiers, struct fields, types and literals for the generated C.
namespace assay::codegen {

using frontends::InstrumentedModel;

/// Makes C identifiers that differ from each other and from C's reserved names.
class IdentifierAllocator {
 public:
  std::string make(std::string_view wanted);

 private:
  std::set<std::string> taken_;
};

/// Maps the model's variables to the fields of the generated structs.
class StructLayout {
 public:
  struct StructField {
    std::string name;
    ir::Array variables;
    bool is_array;
  };

  /// `indexed` lists the arrays that become C arrays. A scratch variable (a temporary of the IR) gets a field
  /// only if it is in `in_use` or in one of those arrays.
  StructLayout(const ir::Model& model, const std::vector<ir::Array>& indexed,
               const std::set<ir::VarId>& in_use);

  const std::vector<StructField>& fields() const { return fields_; }
  const StructField& field_of(ir::VarId id) const { return fields_[field_indices_.at(id)]; }
  /// Returns a text such as "speed" or "samples[2]".
  std::string member(ir::VarId id) const;

 private:
  std::vector<StructField> fields_;
  std::map<ir::VarId, std::size_t> field_indices_;
};

std::string_view type_in_c(ir::Type type);
std::string literal(ir::Type type, ir::Value value);
/// The result includes the quotation marks.
std::string string_literal(std::string_view text);

}  // namespace assay::codegen
