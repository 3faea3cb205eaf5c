// Prints how often each method is wrong, over campaigns with the seeds 1 to N. Fails if one breaks its
// promise.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/calibration/trials.h"
#include "tests/support/checking.h"

namespace assay::test {
namespace {

struct Errors {
  int at_goal = 0, stopped_early = 0, extended = 0, ever = 0;
};

void add_campaign(const Trial& trial, std::uint64_t seed, Errors& errors) {
  smc::CheckRequest request = trial.request;
  request.rules.seed = seed;
  smc::CheckJob job(request);
  std::vector<bool> looks;
  const auto work = [&] {
    work_on(job, 64, UINT64_MAX, [&] {
      if (job.progress().done > 0) looks.push_back(trial.is_wrong(job));
    });
    return trial.is_wrong(job) ? 1 : 0;
  };
  errors.at_goal += work();
  errors.stopped_early += looks[std::mt19937_64(seed)() % std::max<std::size_t>(looks.size() - 1, 1)] ? 1 : 0;
  job.extend_to(trial.extension);
  errors.extended += work();
  errors.ever += std::ranges::count(looks, true) > 0 ? 1 : 0;
}

bool calibrate(int campaigns) {
  // A method that errs with a chance of exactly 5% passes this with a chance of 99.9%.
  const double limit = std::round(0.05 * campaigns + 3.29 * std::sqrt(0.05 * 0.95 * campaigns));
  bool is_sound = true;
  fmt::print("| Method | At the goal | Stopped early | Extended | Ever |\n|---|---|---|---|---|\n");
  for (const Trial& trial : calibration_trials()) {
    Errors errors;
    for (int seed = 1; seed <= campaigns; ++seed)
      add_campaign(trial, static_cast<std::uint64_t>(seed), errors);
    const int promised = trial.promise == Trial::Promise::Always
                             ? errors.ever
                             : std::max({errors.at_goal, errors.stopped_early, errors.extended});
    const bool is_approximate = trial.promise == Trial::Promise::None;
    // No promise covers these, but twice the stated rate would be a bug.
    is_sound = is_sound && promised <= (is_approximate ? 2 * limit : limit);
    fmt::print("| {}{} | {} | {} | {} | {} |\n", trial.method, is_approximate ? " (approximate)" : "",
               errors.at_goal, errors.stopped_early, errors.extended, errors.ever);
    std::fflush(stdout);
  }
  fmt::print("\nOf {} campaigns, at most {} may be wrong: {}.\n", campaigns, limit,
             is_sound ? "passed" : "FAILED");
  return is_sound;
}

}  // namespace
}  // namespace assay::test

int main(int count, char** arguments) try {
  return assay::test::calibrate(count > 1 ? std::stoi(arguments[1]) : 1000) ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
