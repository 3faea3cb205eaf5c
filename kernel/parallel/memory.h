#pragma once

#include <cstdint>

namespace assay {

/// In bytes: the least of what the machine has free, and what this process's control groups and limits allow.
std::uint64_t available_memory();

}  // namespace assay
