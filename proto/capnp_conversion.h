#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "kernel/support/bytes.h"
#include "kernel/support/errors.h"

/// Converts between Cap'n Proto's types and those of the standard library. Include it only in the few sources
/// that use a schema.
namespace assay::wire {

/// Builds a message by calling `fill` on its root, and returns its bytes.
template <class Root, class Fill>
Bytes write_message(Fill fill) {
  capnp::MallocMessageBuilder message;
  fill(message.initRoot<Root>());
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  return {words.asBytes().begin(), words.asBytes().end()};
}

/// Calls `read` on the root of a message and returns its result. A malformed message throws InternalError,
/// because only assay writes these messages.
template <class Root, class Read>
auto read_message(ByteView bytes, Read read) try {
  auto aligned = kj::heapArray<capnp::word>(bytes.size() / sizeof(capnp::word));
  std::copy_n(bytes.begin(), aligned.asBytes().size(), aligned.asBytes().begin());
  // The default traversal limit is 64 MiB, and it counts a field again each time that the field is read.
  capnp::FlatArrayMessageReader message(aligned, {.traversalLimitInWords = 8 * aligned.size() + 1024});
  return read(message.getRoot<Root>());
} catch (const kj::Exception& error) {
  throw InternalError(error.getDescription().cStr());
}

inline capnp::Data::Reader data_of(ByteView bytes) { return {bytes.data(), bytes.size()}; }
inline capnp::Text::Reader text_of(const std::string& text) { return {text.c_str(), text.size()}; }
inline Bytes to_bytes(capnp::Data::Reader data) { return {data.begin(), data.end()}; }
inline std::string to_string(capnp::Text::Reader text) { return {text.begin(), text.size()}; }

template <class Range>
unsigned size_of(const Range& range) {
  return static_cast<unsigned>(range.size());
}

/// Fills a list of numbers or texts.
template <class List, class T>
void fill(List list, const std::vector<T>& values) {
  for (unsigned i = 0; i < list.size(); ++i) {
    if constexpr (std::is_same_v<T, std::string>) {
      list.set(i, text_of(values[i]));
    } else {
      list.set(i, values[i]);
    }
  }
}

/// Fills a list of structs.
template <class List, class T, class Write>
void fill(List list, const std::vector<T>& values, Write write) {
  for (unsigned i = 0; i < list.size(); ++i) write(list[i], values[i]);
}

template <class List, class Convert = std::identity>
auto to_vector(List list, Convert convert = {}) {
  std::vector<std::remove_cvref_t<decltype(convert(list[0]))>> values;
  values.reserve(list.size());
  for (const auto element : list) values.push_back(convert(element));
  return values;
}

}  // namespace assay::wire
