#pragma once

#include <string>
#include <string_view>

/// Compresses the explored graph of the TESL solver with Zstandard, before it goes to the coordinator and
/// into the result file. Its edges repeat a few combinations of ticks over and over, so they compress well.
namespace assay::tesl {

std::string compress(std::string_view bytes);
/// Throws InternalError if the bytes are damaged.
std::string decompress(std::string_view compressed);

}  // namespace assay::tesl
