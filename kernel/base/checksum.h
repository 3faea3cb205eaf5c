#pragma once

#include "kernel/base/bytes.h"

namespace assay {

/// XXH3. The same in every release, so it may be stored.
std::uint64_t checksum(ByteView bytes);

}  // namespace assay
