#pragma once

#include <string>
#include <string_view>

/// Repairs invalid UTF-8. A comment or a file name may hold any bytes, but many formats require valid UTF-8.
namespace assay::syntax {

/// Replaces each invalid byte sequence by U+FFFD.
std::string to_valid_utf8(std::string_view bytes);

}  // namespace assay::syntax
