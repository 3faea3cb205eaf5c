#include "report/requirements/lint_json.h"

#include "kernel/ir/field_values.h"
#include "kernel/support/source_map.h"
#include "kernel/support/syntax/json.h"

namespace assay::report {
namespace {

FieldValue witness_record(const review::LintFinding& finding, const ir::Model& model) {
  Record values;
  for (const auto& [id, value] : visible_witness_values(finding, model))
    values.update({{model[id].name, to_field_value(model[id], value)}});
  return values.entries().empty() ? FieldValue() : FieldValue(std::move(values));
}

Record finding_record(const review::LintFinding& finding, const ir::Model& model) {
  // If the model was translated from a Word document, this is the passage that the finding comes from.
  const SourceMapEntry* passage = finding.span.source ? source_map_entry_at(finding.span) : nullptr;
  Record fields{{"kind", finding.kind},
                {"severity", finding.severity},
                {"subjects", finding.subjects},
                {"location", finding.span.source ? FieldValue(format_location(finding.span)) : FieldValue()},
                {"message", finding.message},
                {"witness", witness_record(finding, model)},
                {"hint", null_if_empty(finding.hint)},
                {"context", passage != nullptr ? null_if_empty(passage->context) : std::nullopt},
                {"quote", passage != nullptr ? null_if_empty(passage->quote) : std::nullopt}};
  if (finding.waiver) fields.add("reason", *finding.waiver);
  return fields;
}

}  // namespace

std::string lint_json(std::span<const LintReport> reviews) {
  FieldList open;
  FieldList waived;
  for (const LintReport& reviewed : reviews) {
    for (const review::LintFinding& finding : reviewed.findings)
      (finding.waiver ? waived : open).emplace_back(finding_record(finding, reviewed.instrumented.model));
  }
  return syntax::format_json(
      {{"status", "complete"}, {"findings", std::move(open)}, {"waived", std::move(waived)}});
}

}  // namespace assay::report
