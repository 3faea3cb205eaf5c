#include "storage/journal.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "kernel/base/checksum.h"
#include "storage/refusals.h"

namespace assay::storage {
namespace {

static_assert(std::endian::native == std::endian::little, "journals are little-endian");

struct Header {
  std::array<char, 16> magic{"assay journal\n"};
  std::uint64_t version = format_version;
};

template <class T>
ByteView bytes_of(const T& value) {
  return {reinterpret_cast<const std::uint8_t*>(&value), sizeof(T)};
}

struct Frame {
  std::uint64_t size;
  std::uint64_t payload_checksum;
  /// The checksum of the two fields above. It makes the search for record headers fast.
  std::uint64_t own_checksum;

  std::uint64_t seal() const { return checksum(bytes_of(*this).first(offsetof(Frame, own_checksum))); }
};

std::optional<ByteView> record_at(ByteView rest) {
  Frame frame{};
  if (rest.size() < sizeof(frame)) return std::nullopt;
  std::memcpy(&frame, rest.data(), sizeof(frame));
  if (frame.size > rest.size() - sizeof(frame) || frame.own_checksum != frame.seal()) return std::nullopt;
  const ByteView payload = rest.subspan(sizeof(frame), frame.size);
  return checksum(payload) == frame.payload_checksum ? std::optional(payload) : std::nullopt;
}

}  // namespace

bool has_journal_signature(ByteView start) {
  const Header header;
  return start.size() >= header.magic.size() &&
         std::memcmp(start.data(), header.magic.data(), header.magic.size()) == 0;
}

void write_journal_header(File& journal) { journal.append(bytes_of(Header{})); }

void write_record(File& journal, ByteView payload) {
  Frame frame{payload.size(), checksum(payload)};
  frame.own_checksum = frame.seal();
  journal.append(bytes_of(frame));
  journal.append(payload);
}

std::vector<ByteView> read_records(ByteView journal, const std::string& name) {
  if (journal.empty()) return {};
  Header header;
  std::memcpy(static_cast<void*>(&header), journal.data(), std::min(journal.size(), sizeof(header)));
  if (header.magic != Header{}.magic) reject_foreign(name, "journal");
  reject_if_newer(name, header.version);

  std::vector<ByteView> records;
  ByteView rest = journal.subspan(std::min(journal.size(), sizeof(header)));
  while (const std::optional<ByteView> record = record_at(rest)) {
    records.push_back(*record);
    rest = rest.subspan(sizeof(Frame) + record->size());
  }
  // A crash damages only the end. A valid record after the damage means that the file is corrupt.
  for (; !rest.empty(); rest = rest.subspan(1)) {
    if (record_at(rest))
      reject_damaged(name, "rename it to go on from the result file, which is a little behind it");
  }
  return records;
}

}  // namespace assay::storage
