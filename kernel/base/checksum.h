#pragma once

#include <string>
#include <string_view>

#include "kernel/base/bytes.h"

namespace assay {

/// XXH3. The same in every release, so it may be stored.
std::uint64_t checksum(ByteView bytes);
/// The same with 128 bits, in hexadecimal: enough to stand for the text.
std::string digest(std::string_view text);

}  // namespace assay
