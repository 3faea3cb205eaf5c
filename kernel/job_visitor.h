#pragma once

/// The list of the kinds of job, for the code that turns their results into text and charts. A new kind gets
/// a line here, and report/ then does not compile until it has a presenter for that kind.
namespace assay {

namespace smc {
class CheckJob;
}
namespace tesl {
class TeslJob;
}
namespace testgen {
class TestgenJob;
}
namespace verify {
class ArgueJob;
class VerifyJob;
}  // namespace verify

class JobVisitor {
 public:
  virtual ~JobVisitor() = default;

  virtual void visit(const smc::CheckJob& job) = 0;
  virtual void visit(const verify::VerifyJob& job) = 0;
  virtual void visit(const verify::ArgueJob& job) = 0;
  virtual void visit(const tesl::TeslJob& job) = 0;
  virtual void visit(const testgen::TestgenJob& job) = 0;
};

}  // namespace assay
