#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "kernel/support/table.h"

/// The contents of a result file, as attributes and tables. Storage knows nothing else about a campaign.
namespace assay::storage {

/// The version of the formats of result files and journals. A release reads every version up to its own.
inline constexpr std::uint64_t format_version = 2;

/// The state of a campaign at one moment.
struct Snapshot {
  using Attribute = std::pair<std::string, std::variant<std::uint64_t, double, std::string>>;

  std::uint64_t campaign = 0;         ///< The campaign's id, which ties a journal to its result file.
  std::uint64_t revision = 0;         ///< Increases with each snapshot of the campaign.
  std::vector<Attribute> attributes;  ///< These are for users and their tools. assay does not read them back.
  std::vector<Table> tables;
  std::uint64_t format = format_version;  ///< The format version of the release that computed the results.
};

}  // namespace assay::storage
