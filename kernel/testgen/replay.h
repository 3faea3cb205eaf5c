#pragma once

#include "kernel/testgen/coverage.h"

/// Runs stored tests on a model, checks their expected values and measures their coverage.
namespace assay::testgen {

struct Verdict {
  enum class Kind : std::uint8_t { Passed, Failed, Skipped };

  Kind kind = Kind::Passed;
  std::string message;
  std::optional<std::size_t> step;  ///< The step at which a sequence failed.
};

/// Whether two values of the variable are equal. Reals are equal if |a - b| <= tolerance * max(|a|, |b|, 1).
bool agree(const ir::Variable& variable, ir::Value a, ir::Value b, double tolerance);

/// The model need not be the one from which the tests were generated.
class Replay {
 public:
  /// It is called after each step that the model has taken as expected. A verdict other than Passed ends the
  /// test.
  using Follower = std::function<Verdict(const Case&, const Step&, const reach::Bench&)>;

  Replay(const Rig& rig, double tolerance);

  Verdict run(const Case& test, const Follower& follower = {});
  const Coverage& coverage() const { return coverage_; }

 private:
  /// These two throw std::invalid_argument if the test does not fit the model.
  ir::Block code_of(const Case& test, std::size_t step) const;
  reach::Settings bind(const Values& values, bool must_fit) const;
  Verdict take(const Case& test, std::size_t number, std::map<ir::VarId, ir::Value>& expected);
  Verdict try_to_take(const Case& test, std::size_t number, std::map<ir::VarId, ir::Value>& expected);

  const Rig& rig_;
  const Anatomy& anatomy_;
  double tolerance_;
  reach::Bench bench_;
  Coverage coverage_;
  bool is_counting_ = true;
};

}  // namespace assay::testgen
