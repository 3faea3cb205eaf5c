#pragma once

#include <set>

#include "kernel/review/lint.h"

namespace assay::review {

/// What the values that a module writes rest on, in its own statements. Data are known by their places.
struct Dependencies {
  struct Edge {
    std::size_t from, to;
    bool is_past;  ///< Through `last` or `duration`.

    auto operator<=>(const Edge&) const = default;
  };

  std::set<Edge> edges;
  std::set<std::size_t> written;
  std::set<std::size_t> kept;  ///< It builds on their old values, or may leave them as they are.
};

/// Of each module.
std::vector<Dependencies> dependencies_of(const Anatomy& anatomy);

/// In the order of their first calls, with those that they call in turn.
std::vector<std::size_t> modules_called(const Anatomy& anatomy, const std::vector<Anatomy::Access>& accesses);
/// While that mode is active, by it or by those around it.
std::vector<Anatomy::Access> accesses_in(const Anatomy& anatomy, std::size_t mode);

}  // namespace assay::review
