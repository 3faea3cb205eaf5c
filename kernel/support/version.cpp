#include "kernel/support/version.h"

#include <fstream>
#include <sstream>

#include "kernel/support/checksum.h"

namespace assay {

std::string_view program_version() { return ASSAY_VERSION; }

const std::string& build_fingerprint() {
  static const std::string fingerprint = [] {
    std::ostringstream program;
    program << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf();
    return digest(program.view());
  }();
  return fingerprint;
}

}  // namespace assay
