#include "storage/journal.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "kernel/support/checksum.h"
#include "storage/format_errors.h"

namespace assay::storage {
namespace {

static_assert(std::endian::native == std::endian::little, "journals are little-endian");

struct JournalHeader {
  std::array<char, 16> magic{"assay journal\n"};
  std::uint64_t version = format_version;
};

template <class T>
ByteView bytes_of(const T& value) {
  return {reinterpret_cast<const std::uint8_t*>(&value), sizeof(T)};
}

struct RecordHeader {
  std::uint64_t size;
  std::uint64_t payload_checksum;
  /// The checksum of the two fields above. It makes the search for record headers fast.
  std::uint64_t own_checksum;

  std::uint64_t compute_own_checksum() const {
    return checksum(bytes_of(*this).first(offsetof(RecordHeader, own_checksum)));
  }
  /// Whether it is intact, and fits with its payload into the bytes that are left.
  bool is_valid(std::uint64_t left) const {
    return size <= left - sizeof(RecordHeader) && own_checksum == compute_own_checksum();
  }
};

std::optional<ByteView> record_at(ByteView rest) {
  RecordHeader record_header{};
  if (rest.size() < sizeof(record_header)) return std::nullopt;
  std::memcpy(&record_header, rest.data(), sizeof(record_header));
  if (!record_header.is_valid(rest.size())) return std::nullopt;
  const ByteView payload = rest.subspan(sizeof(record_header), record_header.size);
  return checksum(payload) == record_header.payload_checksum ? std::optional(payload) : std::nullopt;
}

}  // namespace

bool has_journal_signature(ByteView start) {
  const JournalHeader header;
  return start.size() >= header.magic.size() &&
         std::memcmp(start.data(), header.magic.data(), header.magic.size()) == 0;
}

void write_journal_header(PosixFile& journal) { journal.append(bytes_of(JournalHeader{})); }

void write_record(PosixFile& journal, ByteView payload) {
  RecordHeader record_header{payload.size(), checksum(payload)};
  record_header.own_checksum = record_header.compute_own_checksum();
  journal.append(bytes_of(record_header));
  journal.append(payload);
}

bool read_record(const PosixFile& file, std::uint64_t& position,
                 const std::function<void*(std::size_t)>& allocate) {
  const auto read_next = [&](void* place, std::size_t size) {
    return file.read_at(std::exchange(position, position + size),
                        {static_cast<std::uint8_t*>(place), size}) == size;
  };
  position = std::max<std::uint64_t>(position, sizeof(JournalHeader));
  const std::uint64_t start = position;
  RecordHeader record_header{};
  if (!read_next(&record_header, sizeof(record_header)) || !record_header.is_valid(file.size() - start))
    return false;
  void* payload = allocate(record_header.size);
  return read_next(payload, record_header.size) &&
         checksum({static_cast<const std::uint8_t*>(payload), record_header.size}) ==
             record_header.payload_checksum;
}

JournalRecords read_records(ByteView journal, const std::string& name) {
  if (journal.empty()) return {};
  JournalHeader header;
  std::memcpy(static_cast<void*>(&header), journal.data(), std::min(journal.size(), sizeof(header)));
  if (header.magic != JournalHeader{}.magic) reject_wrong_file_type(name, "journal");
  reject_if_newer(name, header.version);

  std::vector<ByteView> records;
  ByteView rest = journal.subspan(std::min(journal.size(), sizeof(header)));
  while (const std::optional<ByteView> record = record_at(rest)) {
    records.push_back(*record);
    rest = rest.subspan(sizeof(RecordHeader) + record->size());
  }
  // Pages that were not yet synced reach the disk in any order, so a crash of the machine can leave a gap.
  bool has_gap = false;
  for (; !rest.empty() && !has_gap; rest = rest.subspan(1)) has_gap = record_at(rest).has_value();
  if (has_gap && records.empty())
    reject_damaged(name, "rename it to go on from the result file, which is a little behind it");
  return {records, has_gap};
}

}  // namespace assay::storage
