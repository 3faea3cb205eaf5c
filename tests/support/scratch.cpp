#include "tests/support/scratch.h"

#include <cstdlib>
#include <fstream>

#include "kernel/support/errors.h"
#include "kernel/support/source.h"

namespace assay::test {

Scratch::Scratch() {
  std::string name = (std::filesystem::temp_directory_path() / "assay-test-XXXXXX").string();
  ensure(mkdtemp(name.data()) != nullptr, "cannot make a scratch folder");
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::read(const std::string& name) const { return read_source(path_ / name).text; }

void Scratch::write(const std::string& name, std::string_view text) const {
  std::ofstream(path_ / name, std::ios::binary) << text;
}

std::filesystem::path source_path(const std::string& name) {
  return std::filesystem::path(ASSAY_SOURCE) / name;
}

}  // namespace assay::test
