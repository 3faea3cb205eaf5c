#pragma once

#include <set>

#include "kernel/testgen/conditions.h"

/// Measures the structural coverage of tests: modes, transitions, guards, branches and MC/DC.
namespace assay::testgen {

/// Records which parts of a model the tests have exercised.
class Coverage {
 public:
  struct Measure {
    struct Miss {
      std::string what;
      Span span;
    };

    std::string_view name;  ///< One of "modes", "transitions", "guards", "branches" and "mcdc".
    std::size_t covered = 0;
    std::vector<Miss> missing;

    std::size_t total() const { return covered + missing.size(); }
  };

  explicit Coverage(const Anatomy& anatomy);

  void note(ir::SiteId site, const reach::Bench& bench);
  void note_mode(std::size_t instance, const reach::Bench& bench);

  std::vector<Measure> measures() const;

 private:
  const Anatomy& anatomy_;
  std::vector<std::pair<std::size_t, const Anatomy::Evaluation*>>
      evaluations_;  // For each site, the index of its decision and its evaluation.
  std::vector<bool> is_passed_;
  std::vector<std::set<Vector>> vectors_;  // The vectors seen for each decision.
  std::vector<std::set<std::uint32_t>> leaves_;  // The innermost modes seen for each instance.
};

}  // namespace assay::testgen
