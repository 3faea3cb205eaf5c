#include "tests/support/verifying.h"

#include "kernel/verify/jobs/verify_job.h"
#include "tests/support/checking.h"

namespace assay::test {

verify::VerificationResult verified(const std::string& model, const std::string& property,
                                    const VerifySettings& settings) {
  const bool is_prism = model.starts_with("dtmc") || model.starts_with("ctmc");
  const frontends::Input input{.model = {is_prism ? "model.prism" : "model.req", model},
                               .properties = {property}};
  verify::VerifyJob job({input, settings.assumptions, settings.engine, settings.arithmetic},
                        {settings.memory, settings.depth});
  work_on(job);
  return job.result(0);
}

}  // namespace assay::test
