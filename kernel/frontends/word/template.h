#pragma once

#include <string>

/// The Word template that `assay import --template` writes.
namespace assay::word {

/// Returns the bytes of a .docx file with instructions and a small example model, which the user overwrites.
std::string template_document();

}  // namespace assay::word
