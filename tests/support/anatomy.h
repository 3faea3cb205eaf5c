#pragma once

#include "kernel/front/anatomy.h"
#include "kernel/languages/languages.h"

namespace assay::test {

inline front::Anatomy anatomy_of(const std::string& model, const std::string& name = "model.req") {
  return languages::dissect({.model = {name, model}, .purpose = front::Purpose::Review}, "");
}

}  // namespace assay::test
