#pragma once

#include <string>

namespace assay::word {

/// The bytes of a .docx file with instructions, and a small model to write over.
std::string template_document();

}  // namespace assay::word
