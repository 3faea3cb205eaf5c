#pragma once

#include <string>
#include <string_view>

/// The edges of a level repeat a few cubes over and over. They are all that goes to the coordinator and into
/// the result file, so they are compressed, with Zstandard.
namespace assay::tesl {

std::string compress(std::string_view bytes);
/// Throws InternalError if the bytes are damaged.
std::string decompress(std::string_view compressed);

}  // namespace assay::tesl
