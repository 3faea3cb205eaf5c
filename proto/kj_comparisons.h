#pragma once

// Cap'n Proto 0.9 counts on the compiler to turn `"a" == text` round, which Clang 16 and later do not do
// for its types. This comes before its headers, so that Clang can read them.
#ifdef __clang__
#include <kj/string.h>

namespace kj {

inline bool operator==(const char* a, const StringPtr& b) { return b == StringPtr(a); }
inline bool operator!=(const char* a, const StringPtr& b) { return b != StringPtr(a); }

}  // namespace kj
#endif
