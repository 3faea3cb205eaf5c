#include "kernel/support/syntax/utf8.h"

#include <kj/encoding.h>

namespace assay::syntax {

std::string to_valid_utf8(std::string_view bytes) {
  const kj::String valid = kj::decodeUtf32(kj::encodeUtf32(kj::arrayPtr(bytes.data(), bytes.size())));
  return {valid.cStr(), valid.size()};
}

}  // namespace assay::syntax
