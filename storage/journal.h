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

/// Returns the payloads of the records, and drops an incomplete tail. Throws InputError if the file is not a
/// journal, is from a newer release, or is damaged before its tail. `name` is used in the message.
std::vector<ByteView> read_records(ByteView journal, const std::string& name);

}  // namespace assay::storage
