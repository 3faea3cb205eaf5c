#include "kernel/tesl/zone.h"

#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

using BoundKind = Zone::Bound::Kind;

}  // namespace

Zone::Zone(std::uint32_t size) : size_(size), bounds_(std::size_t{size} * size) {
  for (std::uint32_t a = 0; a < size; ++a) at(a, a).kind = BoundKind::NonStrict;
}

Zone Zone::read(VarintReader& reader) {
  Zone zone(reader.index());
  for (std::uint32_t a = 0; a < zone.size_; ++a) {
    for (std::uint32_t b = 0; b < zone.size_; ++b) {
      if (a == b) continue;
      zone.at(a, b).kind = static_cast<BoundKind>(reader.varint());
      if (zone.at(a, b).kind != BoundKind::None) zone.at(a, b).value = reader.rational();
    }
  }
  return zone;
}

void Zone::write(VarintWriter& writer) const {
  writer.varint(size_);
  for (std::uint32_t a = 0; a < size_; ++a) {
    for (std::uint32_t b = 0; b < size_; ++b) {
      if (a == b) continue;
      writer.varint(static_cast<std::uint64_t>(bound(a, b).kind));
      if (bound(a, b).kind != BoundKind::None) writer.rational(bound(a, b).value);
    }
  }
}

std::optional<Rational> Zone::exact_difference(std::uint32_t a, std::uint32_t b) const {
  const bool is_known = bound(a, b).kind == BoundKind::NonStrict &&
                        bound(b, a).kind == BoundKind::NonStrict && bound(a, b).value == -bound(b, a).value;
  return is_known ? std::optional(bound(a, b).value) : std::nullopt;
}

bool Zone::constrain(std::uint32_t a, std::uint32_t b, const Bound& limit) {
  if (!(limit < bound(a, b))) return true;
  if (!is_consistent_with(a, b, limit)) return false;
  for (std::uint32_t from = 0; from < size_; ++from) {
    const Bound to_b = bound(from, a) + limit;
    if (!(to_b < bound(from, b))) continue;
    report_work(1 + size_ / 8);
    for (std::uint32_t to = 0; to < size_; ++to) {
      if (Bound through = to_b + bound(b, to); through < bound(from, to)) at(from, to) = std::move(through);
    }
  }
  return true;
}

void Zone::let_time_pass() {
  for (std::uint32_t other = 0; other < size_; ++other) {
    if (other != now) at(now, other) = {};
  }
}

void Zone::forget_now() {
  for (std::uint32_t other = 0; other < size_; ++other) {
    if (other != now) at(now, other) = at(other, now) = {};
  }
}

Zone Zone::remap_points(std::span<const Point> points) const {
  Zone zone(static_cast<std::uint32_t>(points.size()));
  for (std::uint32_t a = 0; a < zone.size_; ++a) {
    for (std::uint32_t b = 0; b < zone.size_; ++b) {
      if (a != b && points[a].old && points[b].old)
        zone.at(a, b) = bound(*points[a].old, *points[b].old) +
                        Bound{points[a].shift - points[b].shift, BoundKind::NonStrict};
    }
  }
  return zone;
}

}  // namespace assay::tesl
