#pragma once

#include "kernel/review/lint.h"
#include "kernel/review/strong_components.h"

namespace assay::review {

/// The innermost modes of all instances, by their places in the anatomy, and the transitions that may fire.
struct ModeGraph {
  ModeGraph(const Anatomy& anatomy, const std::vector<bool>& may_fire);

  std::vector<std::vector<std::size_t>> leaves;  ///< Of each instance.
  std::vector<std::size_t> initial;              ///< Of each instance that has modes.
  Graph next;
  std::vector<bool> is_reachable;  ///< Of outer modes too.
};

/// The mode and those around it, outer ones first.
std::vector<std::size_t> lineage_of(const Anatomy& anatomy, std::size_t mode);
/// Of each instance.
std::vector<std::vector<std::size_t>> leaves_of(const Anatomy& anatomy);

}  // namespace assay::review
