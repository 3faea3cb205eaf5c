#pragma once

#include <cstdint>
#include <span>
#include <vector>

/// Aliases for an owned byte buffer and for a read-only view of one.
namespace assay {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

}  // namespace assay
