#pragma once

#include "kernel/front/word/field_reader.h"

namespace assay::word {

/// From the fields that follow its name. It goes on past errors.
void read_mode(std::span<const Field> fields, FieldReader& reader, Mode& mode);

}  // namespace assay::word
