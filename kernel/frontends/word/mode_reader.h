#pragma once

#include "kernel/frontends/word/field_reader.h"

/// Reads the guard, the code, the periodic tasks and the transitions of one mode (a state of the model's
/// state machine). The input is a list of *fields*, each of which is a keyword with its value; see outline.h.
namespace assay::word {

/// `fields` are those that follow the mode's name. It records errors and continues.
void read_mode(std::span<const TemplateField> fields, FieldReader& reader, WordMode& mode);

}  // namespace assay::word
