#pragma once

// Cap'n Proto 0.9 relies on the compiler to reverse the operands of `"a" == text`, which Clang 16 and later
// do not do for its types. The build includes this file before Cap'n Proto's headers, so that Clang can
// compile them.
#ifdef __clang__
#include <kj/string.h>

namespace kj {

inline bool operator==(const char* a, const StringPtr& b) { return b == StringPtr(a); }
inline bool operator!=(const char* a, const StringPtr& b) { return b != StringPtr(a); }

}  // namespace kj
#endif
