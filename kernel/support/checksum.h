#pragma once

#include <string>
#include <string_view>

#include "kernel/support/bytes.h"

/// Non-cryptographic hashes (XXH3). Their values are the same in every release, so they may be stored.
namespace assay {

/// The 64-bit hash of the bytes.
std::uint64_t checksum(ByteView bytes);
/// The 128-bit hash in hexadecimal. Collisions are so unlikely that it can be used to identify the text.
std::string digest(std::string_view text);

}  // namespace assay
