#pragma once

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

struct JournalRecords {
  std::vector<ByteView> payloads;
  bool has_gap = false;  ///< A damaged record is followed by intact ones, which are dropped too.
};

/// Reads the records up to the first that is incomplete or damaged. Throws InputError if the file is not a
/// journal, is from a newer release, or is damaged in its first record. `name` is used in the message.
JournalRecords read_records(ByteView journal, const std::string& name);

}  // namespace assay::storage
