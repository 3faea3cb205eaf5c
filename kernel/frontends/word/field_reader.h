#pragma once

#include <span>

#include "kernel/frontends/word/specification.h"

/// Reads the template fields that modes, modules and the preface of a document have in common. A
/// *field* is a keyword with its value, such as "Guard: x > 0"; see outline.h. A *section* is a mode or a
/// module with its fields, and the *preface* is all that comes before the first section.
namespace assay::word {

/// Returns the location of the first line of the field's value, or of its keyword if it has no value.
Span span_of(const TemplateField& field);

/// Parses the values of fields, and adds the fields that concern the whole model to the specification.
class FieldReader {
 public:
  FieldReader(WordSpecification& specification, TranslationErrors& errors)
      : specification_(specification), errors_(errors) {}

  TranslationErrors& errors() const { return errors_; }

  /// Reads the fields that may appear anywhere, such as prose and requirements, and passes the other
  /// non-empty fields to `read_own`. It records errors and continues.
  void read(std::span<const TemplateField> fields, SectionAnnotations& annotations,
            const std::function<void(const TemplateField&)>& read_own);

  CodeParser make_parser(const TemplateField& field) const;
  CodeBlock parse_block(const TemplateField& field) const { return make_parser(field).statements(); }
  /// Parses the field as one expression, and adds its comments to `annotations`. Throws InputError.
  Expression parse_expression(const TemplateField& field, SectionAnnotations& annotations) const;

 private:
  bool read_common(const TemplateField& field, SectionAnnotations& annotations);
  void read_initial(const DocumentLine& line);
  void read_tick(const TemplateField& field);

  WordSpecification& specification_;
  TranslationErrors& errors_;
};

/// A heuristic for whether a line of prose may have been meant as code.
bool looks_like_code(std::string_view text);

/// Throws an InputError which says that the field belongs to `owner`, such as "mode" or "module".
[[noreturn]] void reject_misplaced(const TemplateField& field, std::string_view owner);

}  // namespace assay::word
