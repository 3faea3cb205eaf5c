#pragma once

#include <capnp/blob.h>
#include <capnp/list.h>

#include <cstdint>
#include <type_traits>
#include <utility>

/// Cap'n Proto generates a family of accessors for each field, such as `getSeed` and `setSeed`. This file
/// turns such a family into one value, so that generic code can read and write any field.
namespace assay::wire {

enum class Accessor : std::uint8_t { Get, Has, Is, Set, Init };

/// Names a field of a schema, with a capital first letter as in its accessors: `FIELD(MaxSteps)`. A name that
/// the schema does not have is a compile error.
#define FIELD(Name)                                                                   \
  []<::assay::wire::Accessor accessor>(auto& parent, auto... arguments) {             \
    using ::assay::wire::Accessor;                                                    \
    if constexpr (accessor == Accessor::Get) return parent.get##Name(arguments...);   \
    if constexpr (accessor == Accessor::Has) return parent.has##Name(arguments...);   \
    if constexpr (accessor == Accessor::Is) return parent.is##Name(arguments...);     \
    if constexpr (accessor == Accessor::Set) return parent.set##Name(arguments...);   \
    if constexpr (accessor == Accessor::Init) return parent.init##Name(arguments...); \
  }

/// Names an element of a list, as FIELD names a field of a struct.
struct ListElement {
  unsigned index;

  template <Accessor accessor>
  auto operator()(auto& list, auto... arguments) const {
    if constexpr (accessor == Accessor::Set) {
      list.set(index, arguments...);
    } else if constexpr (sizeof...(arguments) > 0) {
      return list.init(index, arguments...);
    } else {
      return list[index];  // The structs of a list are allocated with it, so they need no `init`.
    }
  }
};

/// Like capnp::FromAny, which does not know Text::Builder.
template <class Accessed>
using DeclaredType = capnp::FromAny<
    std::conditional_t<std::is_same_v<Accessed, capnp::Text::Builder>, capnp::Text::Reader, Accessed>>;

/// The place of one value in a message. `Parent` is the reader or the builder of a struct or a list.
template <class Parent, class Field>
class Slot {
 public:
  /// The type that the schema declares, such as `double`, `capnp::Text` or `capnp::List<schema::Tally>`.
  using Stored = DeclaredType<decltype(std::declval<Field>().template operator()<Accessor::Get>(
      std::declval<Parent&>()))>;

  Slot(Parent& parent, Field field) : parent_(parent), field_(field) {}

  auto get() const { return call<Accessor::Get>(); }
  /// Whether the slot is the chosen member of its union.
  bool is_chosen() const { return call<Accessor::Is>(); }
  /// A pointer is absent if it is null, and a number if it is negative.
  bool is_present() const {
    if constexpr (std::is_arithmetic_v<Stored>) {
      static_assert(std::is_signed_v<Stored>);
      return get() >= 0;
    } else {
      return call<Accessor::Has>();
    }
  }
  void set(auto value) const { call<Accessor::Set>(value); }
  /// Allocates a struct, or a list of the given size, and returns its builder.
  auto init(auto... size) const { return call<Accessor::Init>(size...); }

 private:
  template <Accessor accessor>
  auto call(auto... arguments) const {
    return field_.template operator()<accessor>(parent_, arguments...);
  }

  Parent& parent_;
  Field field_;
};

}  // namespace assay::wire
