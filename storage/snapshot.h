#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "kernel/base/table.h"

namespace assay::storage {

/// Of result files and journals. A release reads every version up to its own.
inline constexpr std::uint64_t format_version = 2;

/// A campaign at one moment, as a result file holds it.
struct Snapshot {
  using Attribute = std::pair<std::string, std::variant<std::uint64_t, double, std::string>>;

  std::uint64_t campaign = 0;         ///< Ties a journal to its result file.
  std::uint64_t revision = 0;         ///< Counts the snapshots of that campaign.
  std::vector<Attribute> attributes;  ///< For people and their tools. They are not read back.
  std::vector<Table> tables;
  std::uint64_t format = format_version;  ///< That of the release whose results it holds.
};

}  // namespace assay::storage
