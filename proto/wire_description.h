#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <algorithm>
#include <functional>
#include <variant>

#include "kernel/support/bytes.h"
#include "kernel/support/errors.h"
#include "kernel/support/maybe_const.h"
#include "proto/wire_conventions.h"

/// Encodes and decodes C++ values as Cap'n Proto messages. Each type has one description, which puts each
/// field of the schema beside the member that it stores:
///
///     void describe(auto io, MaybeConst<stats::Precision> auto& precision) {
///       io(FIELD(HalfWidth), precision.half_width, zero_is_none);
///       io(FIELD(Relative), precision.relative);
///     }
///
/// `io` is a StructWriter or a StructReader, so both directions follow from it. The optional third argument
/// is a convention from wire_conventions.h. A description belongs in an `inline namespace {}` within this
/// one, where argument-dependent lookup finds it. An entry of a map has the description `describe(io, key,
/// value)`.
///
/// Texts, lists and structs are laid out in the order of their lines. A campaign's fingerprint is a hash of
/// its encoded requests, so the lines of a request must not be reordered.
///
/// These headers are slow to compile. Include them only where types are described.
namespace assay::wire {

template <class Builder>
class StructWriter {
 public:
  explicit StructWriter(Builder builder) : builder_(builder) {}

  template <class Convention = Direct>
  void operator()(auto field, const auto& member, Convention convention = {}) {
    convention.write(Slot(builder_, field), member);
  }
  bool has(auto /*field*/, const auto& optional) const { return optional.has_value(); }
  template <class T, class Part = std::identity>
  bool alternative(auto field, const auto& variant, std::in_place_type_t<T> /*type*/, Part part = {}) {
    const T* chosen = std::get_if<T>(&variant);
    if (chosen != nullptr) (*this)(field, std::invoke(part, *chosen));
    return chosen != nullptr;
  }
  void construct(const auto& /*value*/, const auto&... /*parts*/) const {}
  void check(bool /*invariant*/, const char* /*what*/) const {}

 private:
  Builder builder_;
};

template <class Reader>
class StructReader {
 public:
  explicit StructReader(Reader reader) : reader_(reader) {}

  /// Transfers one member.
  template <class Convention = Direct>
  void operator()(auto field, auto& member, Convention convention = {}) {
    convention.read(Slot(reader_, field), member);
  }
  /// For an optional whose members are fields of this struct. It has a value if `field` is present, and the
  /// caller then transfers the members.
  bool has(auto field, auto& optional) {
    if (Slot(reader_, field).is_present()) optional.emplace();
    return optional.has_value();
  }
  /// Transfers a variant if it holds a T, for which the union has `field`, and returns whether it does. If
  /// `part` is given, the field stores only that member of the T.
  template <class T, class Part = std::identity>
  bool alternative(auto field, auto& variant, std::in_place_type_t<T> /*type*/, Part part = {}) {
    const bool is_chosen = Slot(reader_, field).is_chosen();
    if (is_chosen) (*this)(field, std::invoke(part, variant.template emplace<T>()));
    return is_chosen;
  }
  /// For a class with private members. Its description transfers copies of its parts, and then calls this.
  template <class T>
  void construct(T& value, auto&... parts) const {
    value = T{std::move(parts)...};
  }
  /// Refuses a damaged message.
  void check(bool invariant, const char* what) const { ensure(invariant, what); }

 private:
  Reader reader_;
};

/// Returns the bytes of a message whose root has the schema's type `Root`.
template <class Root>
Bytes encode_as(const auto& value) {
  capnp::MallocMessageBuilder message;
  describe(StructWriter(message.initRoot<Root>()), value);
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  return {words.asBytes().begin(), words.asBytes().end()};
}

/// A member that is not described keeps its default. A malformed message throws InternalError, because only
/// assay writes these messages.
template <class Root, class T>
T decode_as(ByteView bytes) try {
  auto aligned = kj::heapArray<capnp::word>(bytes.size() / sizeof(capnp::word));
  std::copy_n(bytes.begin(), aligned.asBytes().size(), aligned.asBytes().begin());
  // The default traversal limit is 64 MiB, and it counts a field again each time that the field is read.
  capnp::FlatArrayMessageReader message(aligned, {.traversalLimitInWords = 8 * aligned.size() + 1024});
  T value{};
  describe(StructReader(message.getRoot<Root>()), value);
  return value;
} catch (const kj::Exception& error) {
  throw InternalError(error.getDescription().cStr());
}

}  // namespace assay::wire
