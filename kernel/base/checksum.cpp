#include "kernel/base/checksum.h"

#include <xxhash.h>

namespace assay {

std::uint64_t checksum(ByteView bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace assay
