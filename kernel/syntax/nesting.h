#pragma once

#include <string>

#include "kernel/base/diagnostic.h"

namespace assay::syntax {

inline constexpr int max_nesting = 1000;

/// Counts one level of recursion over users' input, and refuses it before the stack would overflow.
class Nesting {
 public:
  Nesting(int& depth, const Span& where, int limit = max_nesting) : depth_(depth) {
    if (depth_ >= limit) reject(where, "this is nested deeper than the limit of " + std::to_string(limit));
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

}  // namespace assay::syntax
