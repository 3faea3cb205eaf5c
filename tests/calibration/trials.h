#pragma once

#include <functional>

#include "kernel/smc/check_job.h"

namespace assay::test {

/// A method, and a question with a known answer on which it is tried.
struct Trial {
  std::string method;
  smc::CheckRequest request;
  stats::Precision extension;
  std::function<bool(const smc::CheckJob&)> is_wrong;

  enum class Promise : std::uint8_t {
    Always,    ///< All that is ever said holds together.
    EachStop,  ///< The planned interval is a statement of its own.
    None,
  } promise = Promise::Always;
};

/// All at a confidence of 95%.
std::vector<Trial> calibration_trials();

}  // namespace assay::test
