#pragma once

#include <set>

#include "kernel/testgen/conditions.h"

namespace assay::testgen {

/// What of a model some tests have exercised.
class Coverage {
 public:
  struct Measure {
    struct Miss {
      std::string what;
      Span span;
    };

    std::string_view name;  ///< "modes", "transitions", "guards", "branches" or "mcdc".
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
      evaluations_;  // By site, with their decisions.
  std::vector<bool> is_passed_;
  std::vector<std::set<Vector>> vectors_;        // By decision.
  std::vector<std::set<std::uint32_t>> leaves_;  // By instance.
};

}  // namespace assay::testgen
