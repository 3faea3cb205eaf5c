#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "proto/wire_field.h"

/// A *convention* says how a C++ member is stored in a field of a Cap'n Proto message, for example how an
/// empty optional is represented. Each convention has a `write` and a `read`, which are inverse to each
/// other. Their `slot` is the field (see wire_field.h). wire_description.h shows how conventions are used.
namespace assay::wire {

template <class Builder>
class StructWriter;
template <class Reader>
class StructReader;

template <class T>
concept OptionalMember = std::is_same_v<T, std::optional<typename T::value_type>>;

template <class Stored>
concept StoredList = capnp::kind<Stored>() == capnp::Kind::LIST;

/// A field of this type can hold every value of the number or enumeration T.
template <class Stored, class T>
concept Holds =
    sizeof(Stored) >= sizeof(T) && std::is_floating_point_v<Stored> == std::is_floating_point_v<T>;

/// Stores a vector or a map as a list, whose elements follow the given convention.
template <class Convention>
struct Each {
  Convention convention;

  void write(auto slot, const auto& elements) const {
    auto list = slot.init(static_cast<unsigned>(elements.size()));
    unsigned index = 0;
    for (const auto& element : elements) convention.write(Slot(list, ListElement{index++}), element);
  }

  template <class Container>
  void read(auto slot, Container& elements) const {
    auto list = slot.get();
    elements.clear();
    if constexpr (requires { typename Container::mapped_type; }) {
      for (unsigned index = 0; index < list.size(); ++index) {
        std::pair<typename Container::key_type, typename Container::mapped_type> entry;
        convention.read(Slot(list, ListElement{index}), entry);
        elements.insert(elements.end(), std::move(entry));
      }
    } else {
      elements.reserve(list.size());
      for (unsigned index = 0; index < list.size(); ++index) {
        typename Container::value_type element{};
        convention.read(Slot(list, ListElement{index}), element);
        elements.push_back(std::move(element));
      }
    }
  }
};

/// The default convention. An enumerator is stored as its number, an empty optional as a null pointer, and a
/// struct by its `describe` function.
struct Direct {
  template <class Place, class T>
  static void write(Place slot, const T& value) {
    using Stored = typename Place::Stored;
    if constexpr (OptionalMember<T>) {
      static_assert(!std::is_arithmetic_v<Stored>, "an optional number needs a convention for none");
      if (value) write(slot, *value);
    } else if constexpr (std::is_arithmetic_v<Stored>) {
      static_assert(Holds<Stored, T>);
      slot.set(static_cast<Stored>(value));
    } else if constexpr (std::is_same_v<Stored, capnp::Void>) {
      slot.set(capnp::VOID);
    } else if constexpr (capnp::kind<Stored>() == capnp::Kind::BLOB) {
      slot.set(typename Stored::Reader(value.data(), value.size()));
    } else if constexpr (StoredList<Stored>) {
      Each<Direct>{}.write(slot, value);
    } else {
      transfer(StructWriter<typename Stored::Builder>(slot.init()), value);
    }
  }

  template <class Place, class T>
  static void read([[maybe_unused]] Place slot, [[maybe_unused]] T& value) {
    using Stored = typename Place::Stored;
    if constexpr (OptionalMember<T>) {
      if (slot.is_present()) read(slot, value.emplace());
    } else if constexpr (std::is_arithmetic_v<Stored>) {
      value = static_cast<T>(slot.get());
    } else if constexpr (capnp::kind<Stored>() == capnp::Kind::BLOB) {
      const auto blob = slot.get();
      value.assign(blob.begin(), blob.end());
    } else if constexpr (StoredList<Stored>) {
      Each<Direct>{}.read(slot, value);
    } else if constexpr (!std::is_same_v<Stored, capnp::Void>) {
      transfer(StructReader<typename Stored::Reader>(slot.get()), value);
    }
  }

 private:
  static void transfer(auto io, auto& value) {
    if constexpr (requires { value.second; }) {
      describe(io, value.first, value.second);
    } else {
      describe(io, value);
    }
  }
};

/// Stores an empty optional as 0.
inline constexpr struct ZeroIsNone {
  template <class T>
  static void write(auto slot, const std::optional<T>& value) {
    Direct::write(slot, value.value_or(T{}));
  }
  static void read(auto slot, auto& value) {
    if (slot.get() != 0) Direct::read(slot, value.emplace());
  }
} zero_is_none{};

/// Stores an empty optional as -1.
inline constexpr struct NegativeIsNone {
  template <class Place>
  static void write(Place slot, const auto& value) {
    if (value) {
      Direct::write(slot, *value);
    } else {
      slot.set(typename Place::Stored{-1});
    }
  }
  static void read(auto slot, auto& value) { Direct::read(slot, value); }
} negative_is_none{};

/// Leaves the field at its default if the condition holds. This saves space for a text, a list or a struct,
/// which Cap'n Proto stores behind a pointer.
struct OmittedIf {
  bool condition;

  void write(auto slot, const auto& value) const {
    if (!condition) Direct::write(slot, value);
  }
  static void read(auto slot, auto& value) { Direct::read(slot, value); }
};

/// Stores in a Boolean field whether the member equals the enumerator.
template <class Enum>
struct FlagFor {
  Enum enumerator;

  void write(auto slot, Enum value) const { slot.set(value == enumerator); }
  void read(auto slot, Enum& value) const {
    if (slot.get()) value = enumerator;
  }
};

}  // namespace assay::wire
