#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel/support/bytes.h"
#include "storage/posix_file.h"

/// The format of the journal, an append-only log: a header, then records with checksums.
/// docs/reference/result-file.md gives the layout.
namespace assay::storage {

bool has_journal_signature(ByteView start);
void write_journal_header(PosixFile& journal);
void write_record(PosixFile& journal, ByteView payload);

/// Reads one record of a file that may be too large for memory, into the space that `allocate` returns for
/// its size. `position` is 0 for the first record, and is moved past it. Returns false unless the record is
/// intact.
bool read_record(const PosixFile& file, std::uint64_t& position,
                 const std::function<void*(std::size_t)>& allocate);

struct JournalRecords {
  std::vector<ByteView> payloads;
  bool has_gap = false;  ///< A damaged record is followed by intact ones, which are dropped too.
};

/// Reads the records up to the first that is incomplete or damaged. Throws InputError if the file is not a
/// journal, is from a newer release, or is damaged in its first record. `name` is used in the message.
JournalRecords read_records(ByteView journal, const std::string& name);

}  // namespace assay::storage
